use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// The random numbers of one seed, for one of its uses.
pub fn random(seed: u64, purpose: u64) -> ChaCha8Rng {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(purpose);
    random
}
