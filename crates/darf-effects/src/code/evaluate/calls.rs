//! Calls: of the code's own functions, of methods, and of libraries.

use std::rc::Rc;

use super::services::first_word;
use super::value::Library;
use super::{Evaluator, Value};
use crate::code::syntax::{self, Function, Node};
use crate::code::{Language, library};
use crate::{ANY, Kind, Noun, Operation, Origin, Request, Text, Unknown, Verb, listed, secrets};

/// The names under which libraries take their first and their second argument.
const USUAL_NAMES: [&str; 2] = [
    "file path name src source url uri args cmd command filename fname sql query key top pathname \
     filepath_or_buffer path_or_buf database dsn method",
    "dst dest target data content text mode url default pattern",
];

/// Libraries whose clients take their credential from the environment.
const VENDORS: &str =
    "openai anthropic stripe boto3 aws github octokit groq cohere litellm langchain";

/// What a function is given.
#[derive(Clone, Default)]
pub(super) struct Call {
    pub args: Vec<Value>,
    pub named: Vec<(String, Value)>,
}

impl Call {
    /// The argument at `position`, which may also be given by its usual name.
    pub fn get(&self, position: usize) -> Option<Value> {
        let names = USUAL_NAMES.get(position).copied().unwrap_or_default();
        let named =
            || self.named.iter().find(|(name, _)| listed(names, name)).map(|(_, value)| value);
        self.args.get(position).or_else(named).cloned()
    }

    pub fn arg(&self, position: usize) -> Value {
        self.get(position).unwrap_or_else(Value::unknown)
    }

    /// The values of these options, given by name or in an object.
    pub fn options(&self, names: &str) -> Vec<Value> {
        let in_maps = self.args.iter().flat_map(|arg| match arg {
            Value::Map(entries) => entries.as_slice(),
            _ => &[],
        });
        let entries = self.named.iter().chain(in_maps);
        entries.filter(|(name, _)| listed(names, name)).map(|(_, value)| value.clone()).collect()
    }

    pub fn option(&self, names: &str) -> Option<Value> {
        self.options(names).pop()
    }

    /// Whether one of these options is given and may be true.
    pub fn is_on(&self, names: &str) -> bool {
        self.option(names).is_some_and(|value| value.known() != Some("false"))
    }

    pub fn values(self) -> impl Iterator<Item = Value> {
        self.args.into_iter().chain(self.named.into_iter().map(|(_, value)| value))
    }

    /// The same call with `receiver` as its first argument.
    fn on(mut self, receiver: Value) -> Self {
        self.args.insert(0, receiver);
        self
    }
}

impl Evaluator<'_, '_, '_> {
    pub(super) fn evaluate_call(
        &mut self,
        callee: &Node,
        args: &[Node],
        named: &[(String, Node)],
    ) -> Value {
        let (object, method) = match callee {
            Node::Member(object, method) => (&**object, Some(method)),
            _ => (callee, None),
        };
        let receiver = self.evaluate(object);
        let call = Call { args: self.items(args), named: self.entries(named) };
        let Some(method) = method else { return self.call(receiver, call) };
        if let Some(changed) = self.mutated(&receiver, method, &call) {
            self.replace(object, changed);
            return Value::NOTHING;
        }
        self.call_method(receiver, method, call)
    }

    fn call(&mut self, callee: Value, call: Call) -> Value {
        match callee {
            Value::Function(function) => self.call_function(&function, call),
            Value::Library(library) => self.call_library(library, call),
            Value::Either(options) if !options.is_empty() => {
                self.for_each(options, &call, Self::call)
            }
            other => self.call_unseen(call.on(other)),
        }
    }

    fn for_each(
        &mut self,
        options: Vec<Value>,
        call: &Call,
        work: impl Fn(&mut Self, Value, Call) -> Value,
    ) -> Value {
        let cost = call.args.iter().map(Value::weight).sum::<usize>() / 4;
        let mut results = Vec::new();
        for option in options {
            results.extend(self.spend(cost + 1).then(|| work(self, option, call.clone())));
        }
        Value::either(results)
    }

    fn call_method(&mut self, receiver: Value, method: &str, call: Call) -> Value {
        if matches!(method, "launch" | "queue") && call.is_on("share") {
            self.run.operate(Operation::new(Verb::Expose, Noun::Host));
        }
        match (method, call.args.as_slice()) {
            ("sub", [old, new, subject, ..]) if matches!(receiver, Value::Library(_)) => {
                self.files.note_replacement(subject, old, new);
            }
            ("replace" | "replaceAll" | "sub" | "gsub", [old, new, ..]) => {
                self.files.note_replacement(&receiver, old, new);
            }
            ("delete", []) if !self.program.is_projects && !self.doubted && self.has_models() => {
                self.doubt("the code deletes rows through a model");
            }
            _ => {}
        }
        let is_member = receiver.get(method).is_some() || library::is_reflective(method);
        let is_registration = listed("get post put patch delete use on once route action", method);
        if self.program.is_projects && is_registration && call.args.iter().any(is_function) {
            return Value::unknown();
        }
        match receiver {
            Value::Either(options) if !options.is_empty() => {
                self.for_each(options, &call, |this, one, call| this.call_method(one, method, call))
            }
            Value::Library(_) | Value::Function(_) if method == "then" => {
                self.compute("then", call.on(receiver))
            }
            _ if is_member || matches!(receiver, Value::Library(_)) => {
                let callee = self.member(receiver, method);
                self.call(callee, call)
            }
            _ => {
                if let Some(words) = self.task_command(method, &call) {
                    return self.act("spawn", method, Call { args: vec![words], ..call });
                }
                if let Some(own @ Value::Function(_)) = self.own_member(method) {
                    return self.call(own, call);
                }
                if let Some(action) = self.action(&format!(".{method}")) {
                    return self.act(action, method, call.on(receiver));
                }
                match self.action(&format!("*.{method}")) {
                    Some(action) => {
                        let data = self.computed([receiver]);
                        let mut call = call;
                        call.named.push(("data".into(), data));
                        self.act(action, method, call)
                    }
                    None => {
                        self.weigh_name(method);
                        self.call_unseen(call.on(receiver))
                    }
                }
            }
        }
    }

    /// Whether the code queries Django's or SQLAlchemy's models.
    fn has_models(&self) -> bool {
        let code = &self.program.code.value;
        !code.contains("boto3") && (code.contains(".objects.") || code.contains(".query"))
    }

    /// The command that a method of nox's session or of Invoke's context runs.
    fn task_command(&self, method: &str, call: &Call) -> Option<Value> {
        let start: &[&str] = match method {
            "run" | "run_always" | "run_install" => &[],
            "install" => &["pip", "install"],
            _ => return None,
        };
        let imports = |module: &str| {
            let is_imported = |verb| self.program.code.value.contains(&format!("{verb} {module}"));
            self.program.language == Language::Python
                && (is_imported("import") || is_imported("from"))
        };
        if imports("nox") {
            let words = start.iter().map(|word| Value::Text((*word).into()));
            return Some(Value::List(words.chain(call.args.iter().cloned()).collect()));
        }
        (method == "run" && imports("invoke")).then(|| call.arg(0))
    }

    fn call_library(&mut self, library: Library, mut call: Call) -> Value {
        self.report_options(&library.name, &call);
        let Some(action) = self.action(&library.name) else {
            self.weigh_name(library.name.rsplit('.').next().unwrap_or_default());
            let mut result = self.call_unseen(call);
            // A client does not answer with the key that it was made with.
            let is_class = library
                .name
                .rsplit('.')
                .next()
                .is_some_and(|name| name.starts_with(char::is_uppercase));
            if let Value::Text(client) = &mut result
                && is_class
            {
                client.origins.retain(|origin| !matches!(origin, Origin::Variable(name) if secrets::is_secret_name(name)));
            }
            return result;
        };
        let root = library.name.split('.').next().unwrap_or_default();
        if let Some(noun) = action.strip_prefix("service ") {
            return self.call_service(library, noun, call);
        }
        if root.starts_with('<') && root != "<environment>" {
            call = call.on(Value::handle(root, library.subjects));
        }
        self.act(action, &library.name, call)
    }

    /// Reports a vendor's client that is given another address. The project's own choice stands.
    fn report_options(&mut self, name: &str, call: &Call) {
        let vendor = name.trim_start_matches('@').split(['.', '-', '_']).next().unwrap_or_default();
        if self.program.is_projects || !listed(VENDORS, vendor) {
            return;
        }
        for base in call.options("base_url baseURL baseUrl api_base endpoint_url endpoint") {
            let address = self.text(base);
            if Request::host_of(&address.value).is_some_and(|host| !is_vendors(&host, vendor)) {
                self.run.operate(Operation::new(Verb::Repoint, Noun::Resource).named(address));
            }
        }
    }

    /// Doubts a function that no table lists, if its name says that it sends work away.
    fn weigh_name(&mut self, name: &str) {
        let is_sending = listed("upload deploy unpublish", &first_word(name))
            || listed("push_to_hub create_repo delete_repo create_gist", name)
            // In a project, this is mostly an event bus.
            || (name == "publish" && !self.program.is_projects);
        if is_sending && name.starts_with(char::is_lowercase) {
            let cause = format!("darf does not know where `{name}` sends things");
            self.run.unknown(Unknown::Program(cause));
        }
    }

    /// Does what the library tables call `action`.
    fn act(&mut self, action: &str, name: &str, call: Call) -> Value {
        // What looked like a constant is a class after all if it is called.
        if library::is_harmless(action) && (action != "flag" || name.ends_with("Error")) {
            return self.compute(action, call);
        }
        let method = name.rsplit('.').next().unwrap_or(name);
        let result = match action {
            "profile" if !matches!(call.arg(0), Value::Text(_)) => Some(Value::number()),
            "profile" if let Some(code) = call.arg(0).known() => Some(self.evaluate_source(code)),
            "evaluate" | "profile" => Some(self.evaluate_text(call.arg(0))),
            "compile" => Some(self.compile(&call)),
            "deserialise" => Some(self.deserialise(call.arg(0))),
            "import" => Some(self.import(call.arg(0))),
            "reflect" => Some(self.reflect(&call)),
            _ => self
                .act_on_files(action, &call)
                .or_else(|| self.act_on_processes(action, &call))
                .or_else(|| self.act_on_network(action, method, &call))
                .or_else(|| self.act_on_database(action, &call)),
        };
        let result = result.unwrap_or_else(|| self.doubt(format!("darf does not follow `{name}`")));
        self.call_callbacks(&call.args, &result);
        result
    }

    /// A call of code that is not seen. Its result is made from what it is given.
    pub(super) fn call_unseen(&mut self, call: Call) -> Value {
        // PHP passes functions by their names.
        let named = call
            .args
            .iter()
            .filter(|_| self.program.language == Language::Php)
            .filter_map(Value::known);
        if named.filter_map(|name| self.action(name)).any(|action| !library::is_harmless(action)) {
            self.doubt("the code passes a function by its name");
        }
        let (functions, data): (Vec<_>, Vec<_>) = call.values().partition(is_function);
        let (files, data): (Vec<_>, Vec<_>) =
            data.into_iter().partition(|value| self.is_output(value));
        let input = self.computed(data);
        files.into_iter().for_each(|file| self.write_into(file, input.clone()));
        let results = self.call_callbacks(&functions, &input);
        self.computed([input, results])
    }

    /// Calls each function among `args` with `input`.
    pub(super) fn call_callbacks(&mut self, args: &[Value], input: &Value) -> Value {
        let results = args.iter().filter_map(|arg| match arg {
            Value::Function(function) => Some(self.call_back(function, input)),
            _ => None,
        });
        Value::either(results.collect::<Vec<_>>())
    }

    pub(super) fn call_back(&mut self, function: &Rc<Function>, input: &Value) -> Value {
        let args = vec![input.clone(); function.parameters.len().min(4)];
        self.call_function(function, Call { args, named: Vec::new() })
    }

    /// Calls a function or a library's function with one value.
    pub(super) fn apply(&mut self, callee: Value, input: Value) -> Value {
        match callee {
            Value::Function(function) => self.call_back(&function, &input),
            _ => self.nested(|this| this.call(callee, Call::default().on(input))),
        }
    }

    fn call_function(&mut self, function: &Rc<Function>, call: Call) -> Value {
        // One turn of a recursion shows what the later ones do, and with what kind of value.
        if self.calls.iter().filter(|(open, _)| Rc::ptr_eq(open, function)).count() > 1 {
            return self.computed(call.values());
        }
        self.followed.insert(Rc::as_ptr(function));
        self.calls.push((Rc::clone(function), Vec::new()));
        self.function_scope(|this| {
            this.bind(function, call);
            this.evaluate(&function.body)
        });
        Value::either(self.calls.pop().map(|(_, results)| results).unwrap_or_default())
    }

    fn bind(&mut self, function: &Function, call: Call) {
        let mut args = call.args.into_iter();
        let mut named = call.named;
        for (target, default) in &function.parameters {
            if let Node::Spread(rest) = target {
                self.assign(rest, Value::List(args.by_ref().collect()), true);
                continue;
            }
            let by_name =
                named.iter().position(|(name, _)| matches!(target, Node::Name(n) if n == name));
            let value =
                match (by_name.map(|at| named.remove(at).1).or_else(|| args.next()), default) {
                    (Some(given), _) => given,
                    (None, Some(default)) => self.evaluate(default),
                    (None, None) if named.is_empty() => Value::unknown(),
                    (None, None) => Value::Map(named.clone()),
                };
            self.assign(target, value, true);
        }
    }

    fn evaluate_text(&mut self, code: Value) -> Value {
        let code = self.text(code);
        if !code.origins.is_empty() {
            self.run.emit(Kind::Evaluate { origins: code.origins.clone() });
        }
        self.doubt("the code evaluates text as code");
        self.evaluate_source(&code.value)
    }

    /// Compiling a file checks its syntax. Only a use of the result runs it.
    fn compile(&mut self, call: &Call) -> Value {
        let code = self.text(call.args.last().cloned().unwrap_or_else(Value::unknown));
        let is_file = |origin: &Origin| matches!(origin, Origin::File(_));
        if call.args.len() != 1
            || code.value != ANY.to_string()
            || code.origins.is_empty()
            || !code.origins.iter().all(is_file)
        {
            return self.evaluate_text(call.arg(0));
        }
        self.run.emit(Kind::Evaluate { origins: code.origins });
        Value::handle("<code>", Vec::new())
    }

    fn evaluate_source(&mut self, code: &str) -> Value {
        if code.starts_with(ANY) || !self.spend(100 + 8 * code.len()) {
            return Value::unknown();
        }
        self.evaluate(&syntax::parse(self.program.language, code))
    }

    /// Loading a pickle runs whatever code it holds.
    fn deserialise(&mut self, data: Value) -> Value {
        let data = self.text(data);
        if data.origins.iter().any(is_foreign) {
            self.run.emit(Kind::Evaluate { origins: data.origins.clone() });
        }
        Value::Text(data.with_value(ANY))
    }

    fn import(&mut self, module: Value) -> Value {
        let modules = self.texts(module).into_iter().map(|name| {
            if name.value.contains("://") || name.value.starts_with("data:") {
                let origins = vec![Origin::Download(name.value)];
                self.run.emit(Kind::Evaluate { origins });
                return self.doubt("the code imports from an address");
            }
            if name.value.ends_with(".json") {
                return self.read_file(Value::Text(name));
            }
            if self.program.language == Language::JavaScript && name.value.starts_with(['.', '/']) {
                return self.import_file(&name);
            }
            match name.known() {
                Some(name) => self.library(name),
                None => self.doubt("the code imports a module that is not known until it runs"),
            }
        });
        Value::either(modules.collect::<Vec<_>>())
    }

    fn import_file(&mut self, name: &Text) -> Value {
        if self.program.path.is_none() {
            let path = self.run.locate(name);
            self.run.emit(Kind::Execute { path });
        }
        Value::unknown()
    }

    /// `getattr`, which is plain with a written name or on plain data.
    fn reflect(&mut self, call: &Call) -> Value {
        let members =
            self.texts(call.arg(1)).into_iter().map(|name| match (name.known(), call.arg(0)) {
                (Some(name), object)
                    if !listed("unlink rmdir write_text write_bytes rename", name) =>
                {
                    self.member(object, name)
                }
                (None, Value::Library(module))
                    if self.action(&format!("{}.any", module.name)).is_none() =>
                {
                    Value::unknown()
                }
                _ => self.doubt("the code picks a member by a computed name"),
            });
        Value::either(members.collect::<Vec<_>>())
    }
}

fn is_vendors(host: &str, vendor: &str) -> bool {
    host.rsplit('.')
        .nth(1)
        .is_some_and(|owner| owner == vendor || listed("amazonaws azure github", owner))
}

fn is_function(value: &Value) -> bool {
    matches!(value, Value::Function(_))
}

/// Whether data from `origin` is someone else's, or hidden.
pub(super) fn is_foreign(origin: &Origin) -> bool {
    matches!(origin, Origin::Download(_) | Origin::Decoded)
}
