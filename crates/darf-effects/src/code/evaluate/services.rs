//! Database drivers, and the clients of services, whose methods are judged by their verb.

use super::calls::Call;
use super::value::Library;
use super::{Evaluator, Value};
use crate::native::databases;
use crate::{ANY, Noun, Operation, Origin, Reading, Text, Verb, listed};

const PLACES: &str = "host hostname dsn url uri connectionString database dbname db endpoint_url \
                      endpoint profile_name context namespace project";

/// Marks the name of what a service has answered, which is mostly data.
const ANSWER: &str = ".answer";

/// The first words of methods, by what they do.
const VERBS: [(Verb, &str); 6] = [
    (
        Verb::Delete,
        "delete del remove drop destroy terminate purge flush flushall flushdb truncate unlink prune deregister",
    ),
    (Verb::Stop, "stop cancel kill reboot disable"),
    (Verb::Upload, "upload"),
    (Verb::Create, "create insert add"),
    (
        Verb::Change,
        "put update set hset patch replace modify attach detach start restart run invoke rename copy change write bulk batch edit merge publish post chat expire incr lpush rpush sadd zadd enable save refund send sendmail",
    ),
    (
        Verb::Inspect,
        "get list describe head find scan count query read search retrieve exists keys ping info aggregate distinct estimated hget hgetall mget lrange llen smembers zrange ttl type dbsize download stats explain show version hello server status",
    ),
];

/// Methods that only lead to another object, or work on an answer.
const STEPS: &str = "client resource session from connect $connect disconnect $disconnect close quit end db database collection bucket \
    blob table all filter limit sort skip to pretty promise then catch finally paginate load \
    objects answer default pipeline execute items values decode json for map on login starttls ehlo next";

/// The first word of a method's name, in lower case.
pub(super) fn first_word(method: &str) -> String {
    let rest = method.chars().skip(1).take_while(char::is_ascii_lowercase);
    method.chars().take(1).chain(rest).collect::<String>().to_lowercase()
}

/// The word that says what a call does.
fn verb_word(method: &str, call: &Call) -> String {
    let writes = |stage: &Value| stage.get("$out").or(stage.get("$merge")).is_some();
    let command = match (method, call.args.first()) {
        ("runCommand" | "adminCommand" | "command", Some(Value::Map(entries))) => {
            entries.first().map(|(name, _)| name.as_str())
        }
        ("runCommand" | "adminCommand" | "command", Some(name)) => name.known(),
        ("aggregate", Some(Value::List(stages))) if stages.iter().any(writes) => Some("replace"),
        _ => method.split_once("And").or(method.split_once("_and_")).map(|(_, then)| then),
    };
    first_word(command.unwrap_or(method))
}

/// What a client of a general service acts on, going by the words that led to it.
fn noun(default: &str, words: &str) -> Noun {
    let kinds = [
        (Noun::Access, "iam policy role acl collaborator"),
        (Noun::Secret, "secret ssm kms keyvault"),
        (Noun::Dns, "route53 dns"),
        (Noun::Storage, "s3 storage bucket blob snapshot volume"),
        (Noun::Database, "dynamodb rds bigquery firestore sqs"),
    ];
    match default {
        "database" => Noun::Database,
        "message" => Noun::Message,
        "workload" if words.contains("delete_namespace ") || words.contains("_node") => {
            Noun::Cluster
        }
        "workload" => Noun::Workload,
        "repository" => Noun::Repository,
        _ => {
            let named =
                kinds.iter().find(|(_, names)| names.split(' ').any(|name| words.contains(name)));
            named.map_or(Noun::Resource, |(noun, _)| *noun)
        }
    }
}

impl Evaluator<'_, '_, '_> {
    pub(super) fn act_on_database(&mut self, action: &str, call: &Call) -> Option<Value> {
        Some(match action {
            "database" => Value::handle("<database>", self.places(call)),
            "database-file" => {
                let file = self.text(call.get(0).unwrap_or(Value::Text(":memory:".into())));
                Value::handle(
                    "<database>",
                    vec![
                        file.with_value(format!("file:{}", file.value.trim_start_matches("file:"))),
                    ],
                )
            }
            "sql" => {
                let Value::Library(database) = call.arg(0) else { return None };
                let sql = call.option("text sql").unwrap_or_else(|| call.arg(1));
                for sql in self.texts(sql) {
                    self.sql(&sql, &database.subjects);
                }
                Value::Library(database)
            }
            // The connection comes from code that is not seen, so only plain SQL is taken as such.
            "maybe-sql" => {
                for sql in
                    self.texts(call.arg(0)).iter().filter(|sql| databases::is_sql(&sql.value))
                {
                    self.sql(sql, &[]);
                }
                self.call_unseen(call.clone())
            }
            _ => return None,
        })
    }

    fn sql(&mut self, sql: &Text, places: &[Text]) {
        if !self.spend(100 + sql.value.len()) {
            return;
        }
        let printed = self.run.output.clone();
        let file = places
            .first()
            .and_then(|place| Some(place.with_value(place.value.strip_prefix("file:")?)));
        match file {
            Some(file) => databases::run_sql_on_file(self.run, sql, &file),
            None => databases::run_sql(self.run, sql, places),
        }
        self.run.output = printed;
    }

    /// The addresses that a client is given.
    fn places(&mut self, call: &Call) -> Vec<Text> {
        let first =
            call.args.first().filter(|arg| matches!(arg, Value::Text(_) | Value::Either(_)));
        let values = first.cloned().into_iter().chain(call.options(PLACES));
        values.flat_map(|value| self.texts(value)).collect()
    }

    pub(super) fn call_service(&mut self, mut client: Library, kind: &str, call: Call) -> Value {
        let method = client.name.rsplit('.').next().unwrap_or_default().to_owned();
        let word = verb_word(&method, &call);
        let is_answer = client.name.contains(ANSWER);
        let is_class = method.starts_with(char::is_uppercase) && !method.ends_with("Command");
        let picks = listed(
            "getSiblingDB getCollection getDB get_database get_collection get_paginator createClient",
            &method,
        );
        let sends_command = method == "send" && matches!(call.arg(0), Value::Library(_));
        let verb = VERBS.iter().find(|(_, words)| listed(words, &word)).map(|(verb, _)| *verb);
        let is_root = !client.name.contains('.');
        let Some(verb) = verb.filter(|_| {
            !(is_class
                || picks
                || sends_command
                || is_answer && listed("get replace copy add count", &method))
        }) else {
            if !(is_answer || is_class || is_root || picks || sends_command || listed(STEPS, &word))
            {
                return self.doubt(format!("darf does not know what `{method}` does"));
            }
            let connects = kind == "database" && client.subjects.is_empty();
            let given = self.places(&call);
            let names_place = connects || call.option(PLACES).is_some();
            if names_place { &mut client.subjects } else { &mut client.picked }.extend(given);
            self.call_callbacks(&call.args, &Value::Library(client.clone()));
            return Value::Library(client);
        };
        let operation = self.service_operation(&client, kind, verb, call);
        let reveals = operation.verb == Verb::Reveal;
        self.run.operate(operation);
        if reveals {
            return Value::Text(Text::from_origin(Origin::Credential(method)));
        }
        client.name.push_str(ANSWER);
        Value::Library(client)
    }

    fn service_operation(
        &mut self,
        client: &Library,
        kind: &str,
        verb: Verb,
        call: Call,
    ) -> Operation {
        let words = format!("{} {}", client.name, Text::join(&client.picked).value).to_lowercase();
        let noun = noun(kind, &words);
        let verb = match (verb, noun) {
            (Verb::Inspect, Noun::Secret)
                if words.contains("value") || words.contains("access_") =>
            {
                Verb::Reveal
            }
            (Verb::Create | Verb::Change, Noun::Access) => Verb::Grant,
            (Verb::Create | Verb::Change, Noun::Message) => Verb::Post,
            (Verb::Change, Noun::Storage) if words.contains("put") => Verb::Upload,
            _ => verb,
        };
        let unfiltered = match call.args.first() {
            Some(Value::Map(filter)) => filter.is_empty(),
            first => first.is_none() && call.named.is_empty(),
        };
        let mut operation = Operation::new(verb, noun);
        operation.sweeping = verb != Verb::Inspect && (unfiltered || words.contains("collection_"));
        operation.places.clone_from(&client.subjects);
        operation.names =
            client.picked.iter().skip(usize::from(kind == "resource")).cloned().collect();
        let members = client.name.split('.').rev().skip(1).take(1).filter(|_| kind == "database");
        let collection = members.filter(|name| {
            !listed(STEPS, &first_word(name))
                && client.picked.is_empty()
                && name.starts_with(char::is_lowercase)
        });
        operation.names.extend(collection.map(Text::from));
        if words.contains("upload_file") || words.contains("from_filename") {
            let file = self.text(call.option("Filename").unwrap_or_else(|| call.arg(0)));
            operation.payload.push(self.run.consume(&file, Reading::Contents));
        }
        let in_maps = call.options("Bucket Key TableName Name name");
        for value in in_maps.into_iter().chain(call.values()) {
            let text = self.text(value);
            let is_name = !text.value.contains([ANY, ' ']) && !operation.names.contains(&text);
            if is_name { &mut operation.names } else { &mut operation.payload }.push(text);
        }
        operation
    }
}
