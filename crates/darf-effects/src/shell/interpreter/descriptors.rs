//! A shell's file descriptors, and what each is connected to.

use std::cell::Cell;
use std::rc::Rc;

use crate::{ANY, Location, Origin, Text};

/// What a file descriptor is connected to.
#[derive(Clone)]
pub enum Channel {
    /// Whatever takes the output of the enclosing code.
    Output,
    /// The agent sees it.
    Screen,
    /// A pipe further out than the nearest, or a descriptor that is not known.
    Elsewhere,
    Nowhere,
    File(Rc<Location>),
    /// `host:port`, through `/dev/tcp` or `/dev/udp`.
    Socket(Rc<Text>),
    /// Data to read, and whether something may have read a part of it.
    Input(Rc<(Text, Cell<bool>)>),
}

impl Channel {
    pub fn input(text: Text) -> Self {
        Self::Input(Rc::new((text, Cell::new(false))))
    }

    /// All that can be read from it.
    pub fn lines(&self) -> Text {
        match self {
            Self::Input(input) => input.0.clone(),
            Self::Socket(host) => Text::from_origin(Origin::Download(host.value.clone())),
            Self::File(path) => Text::from_origin(Origin::File(Location::clone(path))),
            Self::Nowhere => Text::default(),
            Self::Output | Self::Screen | Self::Elsewhere => Text::unknown(),
        }
    }
}

#[derive(Clone)]
pub struct Descriptors(Vec<(u32, Channel)>);

impl Descriptors {
    pub fn new(stdin: Text) -> Self {
        Self(vec![(0, Channel::input(stdin)), (1, Channel::Output), (2, Channel::Screen)])
    }

    pub fn get(&self, number: u32) -> Option<&Channel> {
        self.0.iter().find(|(other, _)| *other == number).map(|(_, channel)| channel)
    }

    /// A descriptor that the call has not opened may lead anywhere.
    pub fn copy(&self, number: u32) -> Channel {
        self.get(number).cloned().unwrap_or(Channel::Screen)
    }

    pub fn set(&mut self, number: u32, channel: Channel) {
        self.0.retain(|(other, _)| *other != number);
        if self.0.len() < 64 {
            self.0.push((number, channel));
        }
    }

    /// Sends standard output to a new pipe.
    pub fn capture(&mut self) {
        let is_outer = |channel: &&mut Channel| matches!(channel, Channel::Output);
        self.0
            .iter_mut()
            .map(|(_, it)| it)
            .filter(is_outer)
            .for_each(|it| *it = Channel::Elsewhere);
        self.set(1, Channel::Output);
    }

    /// Whether another descriptor leads where standard output is being gathered.
    pub fn shares_output(&self) -> bool {
        self.0.iter().any(|(number, channel)| *number != 1 && matches!(channel, Channel::Output))
    }

    /// All that can be read from a descriptor.
    pub fn lines(&self, number: u32) -> Text {
        self.get(number).map_or_else(Text::unknown, Channel::lines)
    }

    /// What a program would find on its standard input.
    pub fn input(&self) -> Text {
        match self.get(0) {
            Some(Channel::Input(input)) if input.1.get() && !input.0.value.is_empty() => {
                input.0.with_value(ANY)
            }
            _ => self.lines(0),
        }
    }

    /// Whether a part of the standard input may have been read.
    pub fn is_input_spent(&self) -> bool {
        matches!(self.get(0), Some(Channel::Input(input)) if input.1.get())
    }

    pub fn rewind(&self, is_spent: bool) {
        if let Some(Channel::Input(input)) = self.get(0) {
            input.1.set(is_spent);
        }
    }

    pub fn spend_input(&self) {
        self.rewind(true);
    }
}
