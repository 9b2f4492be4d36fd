//! This package holds the `darf` command; the library is the crate `darf`.
//!
//! Only a package with a library can be named as a dependency, which is how the command's sources
//! get into the Python source distribution.
