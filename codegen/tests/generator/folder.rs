//! A scratch folder of files, and what the generator says of them.

use std::path::PathBuf;

use wholeapi_codegen::{Builder, Report, summary};

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        wholeapi_codegen::write_if_changed(&self.path(name), content.as_ref()).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// What `wholeapi check` prints for this document, when it is run in this folder.
    pub fn check(&self, name: &str) -> Run {
        let path = if name.contains("://") { name.into() } else { self.path(name) };
        let shown = |report: Report| match report.to_string().replace(&*self.path("").to_string_lossy(), "") {
            text if text.is_empty() => text,
            text => text + "\n\n",
        };
        match Builder::new(path).lower() {
            Ok(lowered) => Run { code: Some(0), stdout: summary(&lowered.api) + "\n", stderr: shown(lowered.warnings) },
            Err(faults) => Run { code: Some(1), stdout: String::new(), stderr: shown(faults) },
        }
    }

    /// `files`, and what `wholeapi check` says of the first of them.
    pub fn checked(&self, files: &[(&str, &str)]) -> String {
        let Run { code, stdout, stderr } = self.check(files[0].0);
        let shown = |(name, text): &(&str, &str)| match text.len() {
            0..1000 => format!("── {name}\n{}\n", text.trim_end()),
            bytes => format!("── {name} ({bytes} bytes)\n"),
        };
        let inputs: String = files.iter().map(shown).collect();
        format!("{inputs}── exit {}\n{stderr}{stdout}", code.unwrap())
    }
}

/// How a check ended.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}
