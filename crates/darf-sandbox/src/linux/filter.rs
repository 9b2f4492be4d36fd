//! The seccomp filter: the few system calls that lead out of the namespaces.

use libc::{BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, c_int, c_long};

use crate::Error;

/// The kernel's `AUDIT_ARCH` of this build. All of these are little-endian and pass `clone` its
/// flags first.
const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xc000_003e)
} else if cfg!(all(target_arch = "aarch64", target_endian = "little")) {
    Some(0xc000_00b7)
} else {
    None
};

/// Offsets in `seccomp_data`. Only an argument's low half counts, as it does for these calls.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;
const FIRST: u32 = 16;
const SECOND: u32 = 24;

/// Set in the numbers of x32 calls, which would otherwise pass as unknown ones.
const X32: u32 = 0x4000_0000;

type Instruction = [u8; 8];

fn instruction(code: u32, skip_if: u8, skip_else: u8, value: u32) -> Instruction {
    let ([a, b, ..], [c, d, e, f]) = (code.to_le_bytes(), value.to_le_bytes());
    [a, b, skip_if, skip_else, c, d, e, f]
}

fn load(offset: u32) -> Instruction {
    instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0, offset)
}

fn answer(action: u32) -> Instruction {
    instruction(BPF_RET, 0, 0, action)
}

fn allow() -> Instruction {
    answer(libc::SECCOMP_RET_ALLOW)
}

fn fail(error: c_int) -> Instruction {
    answer(libc::SECCOMP_RET_ERRNO | error.cast_unsigned())
}

/// Runs `then` if the loaded word passes `test` against `value`.
fn when(test: u32, value: u32, then: &[Instruction]) -> Vec<Instruction> {
    [&[instruction(BPF_JMP | test, 0, then.len() as u8, value)], then].concat()
}

/// Decides the system call `number` by `body`, which must answer on every path.
fn call(number: c_long, body: &[Instruction]) -> Vec<Instruction> {
    when(BPF_JEQ, number as u32, body)
}

/// Answers `found` if the argument passes `test` against one of `values`, and else `otherwise`.
fn by_argument(
    argument: u32,
    test: u32,
    values: &[u32],
    found: Instruction,
    otherwise: Instruction,
) -> Vec<Instruction> {
    let tests = values.iter().flat_map(|value| when(test, *value, &[found]));
    [load(argument)].into_iter().chain(tests).chain([otherwise]).collect()
}

/// The program, in the form that bubblewrap reads.
pub fn program(unix_sockets: bool) -> Result<Vec<u8>, Error> {
    let architecture = ARCHITECTURE.ok_or_else(|| Error::Unavailable {
        cause: format!("there is no system call filter for {}", std::env::consts::ARCH),
        cure: "Use an x86-64 or AArch64 machine.",
    })?;
    let (refuse, absent) = (fail(libc::EPERM), fail(libc::ENOSYS));
    let mut program = vec![load(ARCH), instruction(BPF_JMP | BPF_JEQ, 1, 0, architecture)];
    program.extend([answer(libc::SECCOMP_RET_KILL_PROCESS), load(NUMBER)]);
    program.extend(when(BPF_JGE, X32, &[absent]));

    // A read-only mount does not keep anyone from a socket on it, and vsock has no namespace.
    let mut families = vec![libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
    families.extend(unix_sockets.then_some(libc::AF_UNIX));
    let families: Vec<_> = families.into_iter().map(c_int::cast_unsigned).collect();
    program
        .extend(call(libc::SYS_socket, &by_argument(FIRST, BPF_JEQ, &families, allow(), refuse)));
    if !unix_sockets {
        // Half of a datagram pair can send to any path. Of the types, only those have this bit.
        let datagram = [libc::SOCK_DGRAM.cast_unsigned()];
        let body = by_argument(SECOND, BPF_JSET, &datagram, refuse, allow());
        program.extend(call(libc::SYS_socketpair, &body));
    }

    // These type into the terminal, where the person's shell would read it after the run.
    let typing = [libc::TIOCSTI as u32, libc::TIOCLINUX as u32];
    program.extend(call(libc::SYS_ioctl, &by_argument(SECOND, BPF_JEQ, &typing, refuse, allow())));

    // In a mount namespace of its own, a process can rename what is a mount point only in ours.
    let new_user = [libc::CLONE_NEWUSER.cast_unsigned()];
    for number in [libc::SYS_unshare, libc::SYS_clone] {
        program.extend(call(number, &by_argument(FIRST, BPF_JSET, &new_user, refuse, allow())));
    }

    // A filter cannot see what the first two do, and programs fall back from both. The others
    // reach the person's keyrings.
    let keys = [libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key];
    for number in [libc::SYS_clone3, libc::SYS_io_uring_setup].into_iter().chain(keys) {
        program.extend(call(number, &[absent]));
    }
    program.push(allow());
    Ok(program.concat())
}
