//! Recordings to models of their objects, and back.
