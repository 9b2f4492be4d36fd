//! `darf completions` and `darf man`, both made from the definition of the command line.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use darf::Error;

use crate::arguments::Arguments;
use crate::failure::Outcome;

#[derive(Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        // The generator panics if it cannot write, so it is not handed the pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "darf", &mut script);
        io::stdout().write_all(&script)?;
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(Args)]
pub struct Man {
    /// Write a page for each command into this folder [default: print darf's own]
    folder: Option<PathBuf>,
}

impl Man {
    pub fn run(self) -> Outcome {
        match self.folder {
            Some(folder) => std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(Arguments::command(), &folder))
                .map_err(Error::at(&folder))?,
            None => clap_mangen::Man::new(Arguments::command()).render(&mut io::stdout())?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
