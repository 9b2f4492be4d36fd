//! The engine and what it loads.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use darf_effects::{Analysis, Facts, normalise};
use darf_policy::{Policy, Scope, Sources};
use darf_review::conversation::instructed;

use crate::deadline::Deadline;
use crate::limits;
use crate::session::on_server::{Hosted, SETTINGS_PATH};
use crate::store::files::open_private;
use crate::store::projects::{Project, Projects};
use crate::store::sessions::{self, Listing};
use crate::supplied::{Supplied, Supplier};
use crate::{Boundary, Call, Config, Decision, Disk, Error, Mode, Options, Scene, Session, Start};

/// Decides tool calls. It holds no state of its own, so one engine can serve many threads, and
/// many processes can serve one session. Settings are read afresh for each call.
#[derive(Debug)]
pub struct Engine {
    options: Options,
    config: Config,
    /// Why the configuration could not be read. Nothing is allowed while there is a cause.
    config_fault: Option<String>,
    supplier: Option<Supplier>,
    /// How long a decision may take, besides the waits for a model, a server and an approval.
    time_limit: Duration,
    /// Set on a review server, where no disk is read.
    hosted: Option<Hosted>,
}

/// A decision with all that led to it.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The verdict.
    pub decision: Decision,
    /// The mode that it was reached in.
    pub mode: Mode,
    /// What the call does.
    pub analysis: Analysis,
    /// Slips in the settings.
    pub notices: Vec<String>,
    /// What the configured model would be sent. A check never sends it.
    pub model_request: Option<String>,
}

/// What the calls in one project are judged by, as it was when it was read.
#[derive(Clone, Debug)]
pub struct Grounds {
    /// The settings.
    pub policy: Policy,
    /// The words of the instruction files' boundaries that do not count.
    pub(crate) dismissed: Vec<String>,
    /// Why one of darf's own files could not be read.
    pub(crate) fault: Option<String>,
}

impl Engine {
    /// An engine that uses these places.
    pub fn new(options: Options) -> Self {
        let loaded = Config::load(&options);
        let config_fault = loaded.as_ref().err().map(ToString::to_string);
        Self {
            options,
            config: loaded.unwrap_or_default(),
            config_fault,
            supplier: None,
            time_limit: limits::DECISION,
            hosted: None,
        }
    }

    /// The engine for one event on a review server.
    pub(crate) fn hosted(home: &Path, hosted: Hosted) -> Self {
        let options = Options {
            managed_settings: Some(SETTINGS_PATH.into()),
            ignored_scopes: vec![Scope::User, Scope::Project, Scope::Local],
            ..Options::in_home(home)
        };
        let (config, config_fault, supplier) = Default::default();
        let (time_limit, hosted) = (limits::DECISION, Some(hosted));
        Self { options, config, config_fault, supplier, time_limit, hosted }
    }

    /// The same engine with another limit than [`limits::DECISION`], as slow facts may need.
    #[must_use]
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// `facts` for one decision that starts now.
    pub(crate) fn deadline<'f>(&self, facts: &'f dyn Facts) -> Deadline<'f> {
        let waits = self.config.longest_decision() - limits::DECISION;
        Deadline::new(facts, self.time_limit.saturating_add(waits))
    }

    /// Shortens the waits for a model, a server and an approval, so that no decision takes longer
    /// than `limit`. Returns how long one may then take.
    pub fn fit_into(&mut self, limit: Duration) -> Duration {
        self.config.fit_into(limit)
    }

    /// The same engine for an agent that works on another machine, where its home folder is `home`.
    /// `supply` is called for each event. State, managed settings and darf's own configuration stay
    /// on this machine.
    ///
    /// ```
    /// use darf::effects::MemoryFacts;
    /// use darf::{Call, Engine, Mode, Options, Start, Verdict};
    ///
    /// # let home = tempfile::tempdir()?;
    /// # let options = Options { managed_settings: Some(home.path().join("none")), ..Options::in_home(home.path()) };
    /// let container = || MemoryFacts::default().with_file("tidy.sh", "git push --force origin main");
    /// let engine = Engine::new(options).with_facts("/home/dev", container);
    /// let mut session = engine.session("s1")?;
    /// session.start(&Start { mode: Some(Mode::Auto), ..Start::new("/home/dev/app") })?;
    ///
    /// assert_eq!(session.call(&Call::bash("sh tidy.sh").into()).verdict, Verdict::Deny);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_facts<F: Facts + 'static>(
        mut self,
        home: impl Into<PathBuf>,
        supply: impl Fn() -> F + Send + Sync + 'static,
    ) -> Self {
        self.options.claude_folder = None;
        let supply = Box::new(move || Box::new(supply()) as Box<dyn Facts>);
        self.supplier = Some(Supplier { home: home.into(), supply });
        self
    }

    /// The places in use.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// darf's own configuration.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Why darf's own configuration could not be read, if it could not.
    pub fn config_fault(&self) -> Option<&str> {
        self.config_fault.as_deref()
    }

    /// Opens a session, new or old. Others wait for it until it is dropped, so drop it between
    /// events if another process or thread serves the same session.
    pub fn session(&self, id: &str) -> Result<Session<'_>, Error> {
        Session::open(self, id)
    }

    /// A session that lives in memory and stores nothing.
    pub fn rehearsal(&self) -> Session<'_> {
        Session::in_memory(self)
    }

    /// Judges one call as the first of a session, and stores nothing.
    pub fn check(&self, start: &Start, cwd: &Path, call: Call) -> Result<Explanation, Error> {
        let mut session = self.rehearsal();
        let notices = session.start(start)?.notices;
        let request = crate::Request { cwd: Some(cwd.to_owned()), ..call.into() };
        let (decision, analysis) = session.explain(&request);
        let model_request = session.unsent_request().map(str::to_owned);
        Ok(Explanation { decision, mode: session.mode(), analysis, notices, model_request })
    }

    /// The folder of a session's files, which is removed with the session.
    pub fn session_folder(&self, id: &str) -> Result<PathBuf, Error> {
        sessions::folder(&self.options.state_folder, id)
    }

    /// The stored sessions, the most recently active first.
    pub fn sessions(&self) -> Result<Vec<Listing>, Error> {
        sessions::list(&self.options.state_folder)
    }

    /// The facts of this machine. Some answers are kept, so take new facts for each decision.
    pub fn disk(&self) -> Disk {
        Disk::new(&self.options.home, self.config.program_folders(&self.options))
    }

    /// The facts of the machine that the agent works on.
    pub fn facts(&self) -> Box<dyn Facts> {
        if let Some(hosted) = &self.hosted {
            return Box::new(hosted.facts.clone());
        }
        let Some(Supplier { supply, .. }) = &self.supplier else { return Box::new(self.disk()) };
        let managed_settings = self.options.managed_file();
        Box::new(Supplied { agent: supply(), disk: self.disk(), managed_settings })
    }

    /// The folders of a call that is made in the root of `project`.
    pub fn scene(&self, project: &Path) -> Scene {
        let home = self.supplier.as_ref().map_or(&self.options.home, |agent| &agent.home);
        Scene { cwd: project.into(), project: project.into(), home: home.clone() }
    }

    /// The folders of a call in `project`.
    pub fn scene_of(&self, project: &Path, request: &crate::Request) -> Scene {
        let root = self.scene(project);
        let cwd = request.cwd.as_ref().map(|cwd| normalise(&project.join(cwd)));
        Scene { cwd: cwd.unwrap_or(root.cwd), ..root }
    }

    /// Reads the settings files that `facts` knows of, and `settings` as the command line's.
    pub fn grounds(&self, project: &Path, settings: Option<&str>, facts: &dyn Facts) -> Grounds {
        self.grounds_trusting(project, settings, None, facts)
    }

    /// The same, with one more root that is known to be trusted.
    pub(crate) fn grounds_trusting(
        &self,
        project: &Path,
        settings: Option<&str>,
        root: Option<&Path>,
        facts: &dyn Facts,
    ) -> Grounds {
        let (projects, fault) = match self.projects() {
            Ok(projects) => (projects, self.config_fault.clone()),
            Err(error) => (Projects::default(), Some(error.to_string())),
        };
        let policy = self.load_policy(project, settings, projects.trusted(root), facts);
        Grounds { policy, dismissed: projects.dismissed(project).to_vec(), fault }
    }

    /// The settings in force in `project`.
    pub fn policy(&self, project: &Path) -> Result<Policy, Error> {
        Ok(self.load_policy(project, None, self.projects()?.trusted(None), &*self.facts()))
    }

    /// Lets the allow rules and extra directories of a repository count, or makes them wait again.
    pub fn set_trust(&self, root: &Path, trusted: bool) -> Result<(), Error> {
        Projects::update(&self.options.state_folder, root, |project| project.trusted = trusted)
    }

    /// Dismisses the boundary that these words of an instruction file set, for one project.
    pub fn dismiss(&self, root: &Path, words: &str) -> Result<(), Error> {
        let dismiss = |project: &mut Project| {
            project.dismissed.push(words.to_owned());
        };
        Projects::update(&self.options.state_folder, root, dismiss)
    }

    /// Finds out whether state can be written.
    pub fn try_state_folder(&self) -> Result<(), Error> {
        let path = self.options.state_folder.join("probe");
        let written = open_private(&path)?.write_all(b"darf");
        std::fs::remove_file(&path).and(written).map_err(Error::at(&path))
    }

    /// The boundaries that instruction files set, from the root of `project` down to `folder`,
    /// each with its file.
    pub fn instructed(
        &self,
        project: &Path,
        folder: &Path,
    ) -> Result<Vec<(PathBuf, Boundary)>, Error> {
        let (projects, facts) = (self.projects()?, self.facts());
        let folders = folder.ancestors().take_while(|folder| folder.starts_with(project));
        let mut boundaries: Vec<_> =
            folders.flat_map(|folder| instructed(folder, &*facts)).collect();
        boundaries.retain(|(_, boundary)| !projects.dismissed(project).contains(&boundary.words));
        Ok(boundaries)
    }

    pub(crate) fn projects(&self) -> Result<Projects, Error> {
        if self.hosted.is_some() {
            return Ok(Projects::default());
        }
        Projects::load(&self.options.state_folder)
    }

    pub(crate) fn load_policy(
        &self,
        project: &Path,
        command_line: Option<&str>,
        trusted: Vec<PathBuf>,
        facts: &dyn Facts,
    ) -> Policy {
        let options = &self.options;
        let folders =
            [options.state_folder.clone(), options.config_folder.clone(), options.system_folder()];
        let sources = Sources {
            managed_file: options.managed_settings.clone(),
            claude_folder: options.claude_folder.clone(),
            command_line: command_line.map(str::to_owned),
            embedded: options.settings.as_ref().map(ToString::to_string),
            ignored: options.ignored_scopes.clone(),
            trusted,
            own_paths: folders.into_iter().chain(options.binary.clone()).collect(),
        };
        Policy::load(
            &sources,
            &self.scene(project),
            self.hosted.as_ref().map_or(facts, |on| &*on.settings),
        )
    }
}
