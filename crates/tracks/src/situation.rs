//! The situation sequence of Fink et al., made from tracks.
