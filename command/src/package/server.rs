//! What a server's file says of it: the API in its label, and the platform in its header.

use std::path::{Path, PathBuf};

use wholeapi_codegen::Label;

use crate::Error;

pub struct Server {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub label: Label,
    pub os: Os,
    pub cpu: Cpu,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Os {
    Linux,
    Mac,
    Windows,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cpu {
    Arm64,
    X64,
}

impl Os {
    /// Node's name, which bundles use too.
    pub fn name(self) -> &'static str {
        match self {
            Os::Linux => "linux",
            Os::Mac => "darwin",
            Os::Windows => "win32",
        }
    }
}

impl Cpu {
    /// Node's name.
    pub fn name(self) -> &'static str {
        match self {
            Cpu::Arm64 => "arm64",
            Cpu::X64 => "x64",
        }
    }
}

impl Server {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let shown = path.display();
        let bytes = std::fs::read(path).map_err(|error| format!("cannot read {shown}: {error}"))?;
        let (os, cpu) = platform_of(&bytes).ok_or_else(|| {
            format!("{shown} is not a program for Linux, macOS or Windows on one of x86-64 and Arm64")
        })?;
        let marks = memchr::memmem::find_iter(&bytes, Label::MARK);
        let mut labels = marks.filter_map(|at| Label::read(&bytes[at + Label::MARK.len()..]));
        let label = labels.next();
        let label =
            label.ok_or_else(|| format!("{shown} is not a server of this release of wholeapi; build it again"))?;
        if labels.any(|other| other != label) {
            return Err(format!("{shown} holds several APIs, and a package is for one").into());
        }
        Ok(Self { path: path.into(), bytes, label, os, cpu })
    }

    pub fn platform(&self) -> String {
        format!("{}-{}", self.os.name(), self.cpu.name())
    }

    /// Its path in a bundle or a tarball, where the launchers look for it.
    pub fn place(&self) -> String {
        format!("{}/server{}", self.platform(), if self.os == Os::Windows { ".exe" } else { "" })
    }

    /// Whether a Linux program asks for a dynamic loader.
    pub fn is_dynamic(&self) -> bool {
        const PT_INTERP: u64 = 3;
        let [table, size, count] = [(32, 8), (54, 2), (56, 2)].map(|(at, length)| number(&self.bytes, at, length));
        let kind = |entry: u64| number(&self.bytes, table?.checked_add(entry * size?)?, 4);
        (0..count.unwrap_or(0)).any(|entry| kind(entry) == Some(PT_INTERP))
    }
}

/// Reads the header of a 64-bit ELF, Mach-O or PE file.
fn platform_of(bytes: &[u8]) -> Option<(Os, Cpu)> {
    let (os, machine) = match bytes {
        [0x7f, b'E', b'L', b'F', 2, 1, ..] => (Os::Linux, number(bytes, 18, 2)?),
        [0xcf, 0xfa, 0xed, 0xfe, ..] => (Os::Mac, number(bytes, 4, 4)?),
        [b'M', b'Z', ..] => (Os::Windows, number(bytes, number(bytes, 0x3c, 4)? + 4, 2)?),
        _ => return None,
    };
    match (os, machine) {
        (Os::Linux, 62) | (Os::Mac, 0x0100_0007) | (Os::Windows, 0x8664) => Some((os, Cpu::X64)),
        (Os::Linux, 183) | (Os::Mac, 0x0100_000c) | (Os::Windows, 0xaa64) => Some((os, Cpu::Arm64)),
        _ => None,
    }
}

/// The little-endian number of `length` bytes at a position.
fn number(bytes: &[u8], at: u64, length: usize) -> Option<u64> {
    let digits = bytes.get(usize::try_from(at).ok()?..)?.get(..length)?;
    Some(digits.iter().rev().fold(0, |number, digit| number << 8 | u64::from(*digit)))
}
