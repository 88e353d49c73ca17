"""The learned game as an environment."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from conftest import rollout
from gymnasium.utils.env_checker import check_env

import onlooker

ID = "onlooker/Learned-v0"


def future(env, steps=300):
    return [(seen.tobytes(), *rest) for seen, *rest in (env.step(n // 7 % 6) for n in range(steps))]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("obs_type", ["objects", "rgb", "grayscale"])
def test_gymnasiums_checker_passes(model, obs_type):
    model.save("pong.toml")
    env = gymnasium.make(ID, model="pong.toml", obs_type=obs_type, render_mode="rgb_array")
    check_env(env.unwrapped)


def test_a_player_that_hides_at_the_top_loses(model):
    env = gymnasium.make(ID, model=model, frameskip=4, max_num_frames_per_episode=20_000)
    assert env.unwrapped.get_action_meanings()[2:4] == ["RIGHT", "LEFT"]
    env.reset(seed=0)
    total, terminated, truncated = 0, False, False
    while not (terminated or truncated):
        seen, reward, terminated, truncated, _ = env.step(2)
        total += reward
    assert total < -10
    assert seen[env.unwrapped.rows.index("player"), 2] < 50
    assert gymnasium.make(ID, model=model, full_action_space=True).action_space.n == 18


def test_frameskip_holds_the_action(model):
    single, triple = (onlooker.LearnedEnv(model, frameskip=skip) for skip in (1, 3))
    before = single.reset(seed=1)[0]
    triple.reset(seed=1)
    for action in np.random.default_rng(0).integers(6, size=400):
        steps, (seen, reward, *_) = [single.step(action) for _ in range(3)], triple.step(action)
        assert np.array_equal(seen[:, :5], steps[-1][0][:, :5])
        assert reward == sum(step[1] for step in steps)
        stayed = (before[:, 0] * seen[:, 0]) > 0
        assert np.array_equal(seen[stayed, 5:], (seen - before)[stayed, 1:3])
        before = seen


def test_states_and_pickles_go_on_alike(model):
    env = gymnasium.make(ID, model=model, frameskip=2)
    rollout(env, 500)
    state, twins = (
        env.unwrapped.clone_state(),
        [pickle.loads(pickle.dumps(env)), copy.deepcopy(env)],
    )
    expected = future(env)
    assert future(env) != expected
    assert all(future(twin) == expected for twin in twins)
    for saved in (state, state, pickle.loads(pickle.dumps(state))):
        env.unwrapped.restore_state(saved)
        assert future(env) == expected
    with pytest.raises(onlooker.Error, match="another"):
        onlooker.LearnedEnv(model).restore_state(state)


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_vector_environments_agree(model, context):
    runs = []
    for mode, more in ("sync", {}), ("async", {"context": context}):
        envs = gymnasium.make_vec(ID, 2, mode, vector_kwargs=more, model=model)
        envs.reset(seed=3)
        runs.append([envs.step(np.array([2, 3]))[0] for _ in range(200)])
        envs.close()
    assert np.array_equal(*runs) and not np.array_equal(*runs[0][-1])


def test_tracking_its_pictures_gives_its_objects(model):
    objects, pictures = (onlooker.LearnedEnv(model, kind) for kind in ("objects", "rgb"))
    expected, seen = (
        rollout(objects, 600)[0],
        rollout(onlooker.TrackedObjects(pictures, model), 600)[0],
    )
    assert (np.abs(seen - expected)[..., :3].max(axis=2) <= 1).mean() > 0.9


def test_wrong_settings_are_refused_by_name(model):
    for setting in {"obs_type": "ram"}, {"frameskip": 0}, {"frameskip": (2, 5)}:
        with pytest.raises(onlooker.Error, match=next(iter(setting))):
            onlooker.LearnedEnv(model, **setting)
    with pytest.raises(onlooker.Error, match="0 to 5"):
        onlooker.LearnedEnv(model).step(6)
    with pytest.raises(onlooker.Error, match="frameskip=1"):
        onlooker.TrackedObjects(gymnasium.make("ALE/Pong-v5"), model)
