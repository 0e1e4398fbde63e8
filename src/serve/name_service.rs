//! Keeps a static server from loading the host's libraries.
//!
//! To look up a host or a user, even a static glibc loads the modules that `/etc/nsswitch.conf` names. They bring
//! the host's own glibc into the process, which crashes unless it is the version that the server was built with.

use std::ffi::{c_char, c_int};

unsafe extern "C" {
    /// Declared in glibc's `<nss.h>`.
    fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
}

/// Leaves only the services that are part of glibc itself. A dynamic program keeps the host's.
pub fn use_built_in() {
    if cfg!(target_feature = "crt-static") {
        // A user is looked up to find their home folder where `HOME` is not set.
        for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
            // SAFETY: both are C strings, and the server has not started a thread that could look up a name.
            unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
        }
    }
}
