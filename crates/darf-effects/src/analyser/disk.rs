//! The disk as a command finds it: the facts, overlaid with what the call has done before it.

use std::path::Path;

use super::written::Claim;
use super::{Analyser, Loaded, weight};
use crate::{
    ANY, Activity, Command, CommandId, Content, Effect, Entry, Git, Kind, Location, NAME, Origin,
    Site,
};
use crate::{Text, Writing, limits, shell};

/// The first descriptor that stands for a process substitution.
const FIRST_PIPE: usize = 63;

fn may_make_unnamed_files(kind: &Kind) -> bool {
    match kind {
        Kind::Write { path, .. } => path.within().is_none(),
        Kind::Develop(activity) => {
            matches!(activity, Activity::Build | Activity::Run | Activity::Fetch(_))
        }
        Kind::Git { action, .. } => matches!(
            action,
            Git::Switch { .. }
                | Git::Merge { .. }
                | Git::Rebase
                | Git::Reset { .. }
                | Git::Discard { .. }
        ),
        Kind::Unknown(_) => true,
        _ => false,
    }
}

impl Analyser<'_> {
    /// The same effect on the target of a link that the call has made, which no fact can show.
    pub(super) fn through_link(&self, effect: &Effect) -> Option<Effect> {
        let target = match &effect.kind {
            Kind::Write { how: Writing::Link, .. } => return None,
            Kind::Read { path, .. } | Kind::Write { path, .. } => {
                self.written.through_link(path)?
            }
            Kind::Delete { path, .. } if self.written.exactly(&path.path).is_none() => {
                self.written.through_link(path)?
            }
            _ => return None,
        };
        let mut linked = effect.clone();
        if let Kind::Read { path, .. } | Kind::Write { path, .. } | Kind::Delete { path, .. } =
            &mut linked.kind
        {
            *path = target;
        }
        Some(linked)
    }

    pub(super) fn remember(&mut self, effect: &Effect) {
        if may_make_unnamed_files(&effect.kind) {
            self.ran_opaque.get_or_insert(effect.command);
        }
        match &effect.kind {
            Kind::Write { path, how, content } => {
                let name = path.name();
                self.made_odd_name |= name.contains(['$', '`', ';', '|', '&', '\n', '<', '>']);
                self.remember_write(
                    path,
                    *how,
                    content,
                    (!effect.redirect).then_some(effect.command),
                );
                // What `touch` makes is no folder to enter, and shows none to be there.
                let writer = self.analysis.command(effect.command).and_then(Command::program);
                if writer == Some("touch") {
                    self.written.doubt_made(&path.path);
                }
            }
            Kind::Delete { path, .. } => self.written.remove(path),
            Kind::Develop(Activity::Build) => _ = self.builders.insert(effect.command),
            _ => {}
        }
    }

    fn remember_write(
        &mut self,
        location: &Location,
        how: Writing,
        content: &Content,
        writer: Option<CommandId>,
    ) {
        let (path, added) = (&location.path, &content.added);
        let mut text = match how {
            Writing::Attributes | Writing::TreeAttributes => return,
            Writing::Create => return self.written.make(path),
            Writing::Replace if self.written.is_single(location) => {
                let earlier = self.written.latest(path).filter(|write| write.text != *added);
                let earlier = earlier.map(|write| write.text.origins);
                self.written.claims.push(Claim::Replaced { path: path.clone(), earlier });
                added.clone()
            }
            Writing::Append if self.written.is_single(location) => {
                let mut text = match self.load(location, &Site::Local) {
                    Loaded::Text(text) => text,
                    Loaded::Missing => Text::default(),
                    Loaded::Binary | Loaded::Unreadable(_) => Text::unknown(),
                };
                // The old text may be gone, and then it is no start to the first new line.
                if self.written.may_have_removed(path) && !text.value.is_empty() {
                    text.value.push('\n');
                }
                // If this is skipped, what is appended later is read in another way.
                if !added.value.ends_with('\n') || added.value.contains("<<") {
                    let earlier = Some(Vec::new());
                    self.written.claims.push(Claim::Replaced { path: path.clone(), earlier });
                }
                text.push(added);
                text
            }
            Writing::Replace | Writing::Append | Writing::Edit | Writing::Link | Writing::Fill => {
                added.with_value(ANY)
            }
        };
        if let (Writing::Link, Some(Origin::File(target))) = (how, added.origins.first()) {
            self.written.link(path, target.clone());
        }
        // Appending copies the text so far, but keeps only one copy.
        self.spend(weight(&text) / 2);
        if text.value.len() > limits::COMMAND_BYTES {
            text.value = ANY.into();
        }
        self.written.put(location, text, writer);
    }

    /// A point from which writes can later be doubted.
    pub fn count_writes(&self) -> usize {
        self.written.claims.len()
    }

    /// Notes that the writes since `point` are in a branch that may have been skipped.
    pub fn doubt_writes(&mut self, point: Option<usize>) {
        let Some(point) = point else { return };
        for claim in self.written.claims.split_off(point.min(self.count_writes())) {
            match claim {
                Claim::Made(path) => self.written.doubt_made(&path),
                Claim::Replaced { path, earlier } => self.doubt_text(&path, earlier),
            }
        }
    }

    /// The same for the text of files alone. What was made is still taken to be there.
    pub fn doubt_contents(&mut self, point: usize) {
        if self.count_writes() <= point {
            return;
        }
        for claim in self.written.claims.split_off(point) {
            match claim {
                Claim::Made(_) => self.written.claims.push(claim),
                Claim::Replaced { path, earlier } => self.doubt_text(&path, earlier),
            }
        }
    }

    fn doubt_text(&mut self, path: &str, earlier: Option<Vec<Origin>>) {
        if earlier.is_some() || self.facts.entry(Path::new(path)) != Ok(Entry::Missing) {
            self.written.doubt(path, &earlier.unwrap_or_default());
        }
    }

    /// Whether `cd` to this local folder is sure to work.
    pub fn can_enter(&self, folder: &Location) -> bool {
        if self.written.may_have_removed(&folder.path) {
            return false;
        }
        if self.written.has_made(&folder.path) && self.is_writable(folder) {
            return true;
        }
        // Asking about an entry shows whether the folder may be searched.
        folder.exact().is_some_and(|path| {
            self.facts.target(path) == Ok(Entry::Folder)
                && self.facts.entry(&path.join("-")).is_ok()
        })
    }

    fn is_writable(&self, folder: &Location) -> bool {
        let Some(path) = folder.within() else { return false };
        let own = [&self.scene.home, &self.scene.project].iter().any(|own| path.starts_with(own));
        own || ["/tmp", "/var/tmp", "/var/folders", "/private"]
            .iter()
            .any(|it| path.starts_with(it))
    }

    /// The name under which `text` can be read, as a process substitution gives it.
    pub fn open_pipe(&mut self, text: Text) -> Text {
        self.pipes.push(text);
        format!("/dev/fd/{}", FIRST_PIPE + self.pipes.len() - 1).into()
    }

    /// What comes through the process substitution at `location`, if it is one.
    pub fn piped(&self, location: &Location) -> Option<&Text> {
        let number: usize = location.path.strip_prefix("/dev/fd/")?.parse().ok()?;
        self.pipes.get(number.checked_sub(FIRST_PIPE)?)
    }

    /// What the file at `location` holds at this point of the call.
    pub fn load(&self, location: &Location, site: &Site) -> Loaded {
        if let Some(text) = self.piped(location) {
            return Loaded::Text(text.clone());
        }
        if *site != Site::Local {
            return Loaded::Unreadable(format!("{location} is not on this machine"));
        }
        if !self.written.is_single(location) {
            return Loaded::Unreadable(format!("the path {location} is not known until it runs"));
        }
        let path = Path::new(&location.path);
        if shell::is_stream(location) || path.starts_with("/proc") {
            let is_empty = location.path == "/dev/null";
            return Loaded::Text(if is_empty { Text::default() } else { Text::unknown() });
        }
        if let Some(write) = self.written.latest(&location.path) {
            let is_built = write.writer.is_some_and(|writer| self.builders.contains(&writer));
            let is_output = self.written.exactly(&location.path).is_some()
                || self.facts.entry(path) == Ok(Entry::Missing);
            return if is_built && is_output { Loaded::Binary } else { Loaded::Text(write.text) };
        }
        match self.facts.text(path) {
            Ok(Some(text)) if text.starts_with('\0') => Loaded::Binary,
            Ok(Some(text)) => Loaded::Text(text.replace(NAME, &ANY.to_string()).into()),
            Ok(None) => Loaded::Missing,
            Err(cause) => Loaded::Unreadable(cause.0),
        }
    }

    /// The origins of data read from `location`: the file, and what the call put into it.
    pub fn origins_of(&self, location: &Location) -> Vec<Origin> {
        if shell::is_stream(location) {
            return self.piped(location).map(|text| text.origins.clone()).unwrap_or_default();
        }
        let files = [Some(location.clone()), self.written.through_link(location)];
        let origins = files.into_iter().flatten().map(Origin::File).collect();
        let mut data = Text { origins, ..Text::default() };
        for write in self.written.reaching(&location.path).filter(|_| !self.exhausted) {
            data.absorb(&write.text.origins);
        }
        data.origins
    }
}
