//! What the engine gives up before it reads any code, since QuickJS's own limits do not stop everything
//! and its C has had memory faults.

use std::io;

#[cfg(unix)]
pub(super) fn enter() -> io::Result<()> {
    use rlimit::Resource;

    use super::limits::CPU_SECONDS;

    // SAFETY: it takes and returns plain numbers. A script that computes yields to the server.
    unsafe { libc::nice(10) };
    Resource::CORE.set(0, 0)?;
    // The soft limit ends it with SIGXCPU, which tells the server why.
    Resource::CPU.set(CPU_SECONDS, CPU_SECONDS + 1)?;
    Resource::NOFILE.set(0, 0)?;
    Resource::NPROC.set(0, 0)?;
    #[cfg(target_os = "linux")]
    {
        // SAFETY: this process has opened nothing. These are what the server's own parent left open.
        unsafe { libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, 0) };
        // The heap's own limit, and room for the answer that is being read.
        let data = 3 * super::limits::MEMORY as u64;
        Resource::DATA.set(data, data)?;
    }
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    allow_only_computing().map_err(io::Error::other)?;
    Ok(())
}

/// Windows has only the heap's limit and the server's timer.
#[cfg(not(unix))]
pub(super) fn enter() -> io::Result<()> {
    Ok(())
}

/// Refuses every system call but those of memory, the clock, chance and the two pipes.
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
fn allow_only_computing() -> seccompiler::Result<()> {
    use libc::*;
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let memory = [SYS_brk, SYS_mmap, SYS_mremap, SYS_munmap, SYS_madvise];
    let others =
        [SYS_read, SYS_write, SYS_clock_gettime, SYS_gettimeofday, SYS_futex, SYS_rt_sigreturn, SYS_exit_group];
    // Rust's handler of a fault puts the default one back, so that the fault ends the process.
    let allowed =
        memory.into_iter().chain(others).chain([SYS_getrandom, SYS_rt_sigaction]).map(|call| (call, Vec::new()));
    let (refuse, arch) = (SeccompAction::Errno(EPERM as u32), std::env::consts::ARCH.try_into()?);
    let filter: BpfProgram = SeccompFilter::new(allowed.collect(), refuse, SeccompAction::Allow, arch)?.try_into()?;
    seccompiler::apply_filter(&filter)
}
