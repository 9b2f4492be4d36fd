//! Which hosts a confined command may reach.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use darf::Verdict;
use darf::policy::{Form, Policy, Scope, matches_domain};

use super::settings::Settings;

/// The longest name that DNS has.
const NAME_BYTES: usize = 253;

/// A host and port that a command asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// In lower case, with no closing dot or brackets. An address has its usual spelling.
    pub host: String,
    pub port: u16,
}

/// A pattern for hosts, perhaps for one port only.
#[derive(Debug)]
struct Entry {
    pattern: String,
    port: Option<u16>,
}

#[derive(Debug, Default)]
pub struct Hosts {
    allowed: Vec<Entry>,
    /// Each with the rule or setting that refuses it.
    refused: Vec<(Entry, String)>,
}

/// The host of `host`, `host:80` or `[::1]:80` in its usual spelling, and the port.
fn split(authority: &str) -> (String, Option<u16>) {
    let with_port = authority.rsplit_once(':').and_then(|(host, port)| {
        let is_whole = host.ends_with(']') || !host.contains(':');
        Some((host, Some(port.parse().ok().filter(|_| is_whole)?)))
    });
    let (host, port) = with_port.unwrap_or((authority, None));
    let host = host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase();
    (host.parse::<IpAddr>().map_or(host, |address| address.to_canonical().to_string()), port)
}

impl Target {
    /// None unless the host is an address or a plain name. A resolver might read another spelling,
    /// such as one with a NUL in it, as a different host than the rules did.
    pub fn parse(authority: &str, usual_port: u16) -> Option<Self> {
        let (host, port) = split(authority);
        let is_label = |label: &str| {
            !label.is_empty()
                && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        let is_name = host.len() <= NAME_BYTES && host.split('.').all(is_label);
        let is_sound = is_name || host.parse::<IpAddr>().is_ok();
        is_sound.then(|| Self { host, port: port.unwrap_or(usual_port) })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

impl Entry {
    fn new(text: &str) -> Self {
        let (pattern, port) = split(text);
        Self { pattern, port }
    }

    fn matches(&self, host: &str, port: u16) -> bool {
        self.port.is_none_or(|own| own == port) && matches_domain(&self.pattern, host)
    }
}

impl Hosts {
    pub fn new(policy: &Policy, settings: &Settings) -> Self {
        let mut hosts = Self::default();
        for rule in policy.rules() {
            let Form::Domain(pattern) = rule.form() else { continue };
            if rule.list != Verdict::Allow {
                hosts.refuse(pattern, format!("the {} rule {}", rule.list, rule.reference()));
            } else if rule.file.scope == Scope::Managed || !settings.managed_domains_only {
                hosts.allow(pattern);
            }
        }
        settings.allowed_domains.iter().for_each(|pattern| hosts.allow(pattern));
        for (pattern, source) in &settings.denied_domains {
            hosts.refuse(pattern, source.clone());
        }
        hosts
    }

    pub fn allow(&mut self, pattern: &str) {
        self.allowed.push(Entry::new(pattern));
    }

    fn refuse(&mut self, pattern: &str, source: String) {
        self.refused.push((Entry::new(pattern), source));
    }

    /// Whether `host` is allowed by its own name, on some port.
    pub fn spells_out(&self, host: &str) -> bool {
        self.allowed.iter().any(|entry| entry.pattern == host)
    }

    fn check_refusals(&self, host: &str, port: u16) -> Result<(), String> {
        match self.refused.iter().find(|(entry, _)| entry.matches(host, port)) {
            Some((_, source)) => Err(format!("it matches {source}")),
            None => Ok(()),
        }
    }

    /// Judges the name, before it is looked up: a look-up can carry data too.
    pub fn check_name(&self, Target { host, port }: &Target) -> Result<(), String> {
        self.check_refusals(host, *port)?;
        if self.allowed.iter().any(|entry| entry.matches(host, *port)) {
            return Ok(());
        }
        Err("it is not listed. The person can add it to `sandbox.network.allowedDomains`".into())
    }

    /// Judges an address that an allowed name leads to.
    pub fn check_address(&self, target: &Target, address: IpAddr) -> Result<(), String> {
        let address = address.to_canonical();
        let spelled = address.to_string();
        self.check_refusals(&spelled, target.port)?;
        let lists = |entry: &Entry| {
            [&target.host, &spelled].contains(&&entry.pattern)
                && entry.port.is_none_or(|port| port == target.port)
        };
        if is_public(address) || self.allowed.iter().any(lists) {
            return Ok(());
        }
        Err(format!(
            "it leads to {address}, which is not a public address. The person can list the name or \
             the address, without a wildcard, in `sandbox.network.allowedDomains`"
        ))
    }
}

fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    // "This network", carrier-grade NAT, protocol assignments, benchmarks, multicast and reserved.
    let is_special = matches!(
        address.octets(),
        [0, ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] | [224..=255, ..]
    );
    !(is_special || address.is_loopback() || address.is_private() || address.is_link_local())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let inner = |high: u16, low: u16| Ipv4Addr::from(u32::from(high) << 16 | u32::from(low));
    match address.segments() {
        // NAT64 and 6to4 carry an IPv4 address.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4(inner(high, low))
        }
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
#[allow(clippy::unwrap_used)]
mod tests {
    use super::*;

    fn hosts(allowed: &str) -> Hosts {
        let mut hosts = Hosts::default();
        allowed.split(' ').for_each(|pattern| hosts.allow(pattern));
        hosts
    }

    fn reaches(hosts: &Hosts, authority: &str, address: &str) -> bool {
        let target = Target::parse(authority, 443).unwrap();
        hosts
            .check_name(&target)
            .and(hosts.check_address(&target, address.parse().unwrap()))
            .is_ok()
    }

    #[test]
    fn a_wildcard_reaches_public_addresses_only() {
        let inner = "127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 \
            100.100.100.200 224.0.0.1 255.255.255.255 ::1 :: fe80::1 fd00:ec2::254 ff02::1 \
            ::ffff:10.0.0.1 64:ff9b::a9fe:a9fe 2002:7f00:1::";
        let public = "93.184.216.34 172.32.0.1 100.128.0.1 2606:4700::1111 64:ff9b::5db8:d822";
        let hosts = hosts("*.example.com");
        let reached = |address: &&str| reaches(&hosts, "a.example.com", address);
        let all = inner.split(' ').chain(public.split(' '));
        assert_eq!(all.filter(reached).collect::<Vec<_>>().join(" "), public);
    }

    #[test]
    fn an_inner_address_is_reached_if_it_or_its_name_is_spelled_out() {
        for (allowed, authority, address, expected) in [
            ("registry.corp", "Registry.Corp.", "10.0.0.5", true),
            ("*.corp 10.0.0.5", "registry.corp", "10.0.0.5", true),
            ("*.corp 10.0.0.5:80", "registry.corp", "10.0.0.5", false),
            ("*", "10.0.0.5", "10.0.0.5", false),
            ("*", "167772165", "10.0.0.5", false),
            ("[::1]:8080", "[0:0::1]:8080", "::1", true),
            ("[::1]:8080", "[::1]:8081", "::1", false),
            ("example.com", "93.184.216.34", "93.184.216.34", false),
        ] {
            assert_eq!(reaches(&hosts(allowed), authority, address), expected, "{authority}");
        }
    }

    #[test]
    fn a_refusal_beats_an_allowance_by_name_and_by_address() {
        let mut hosts = hosts("*");
        hosts.refuse("*.example.com", "a rule".into());
        hosts.refuse("93.184.216.34", "a rule".into());
        assert!(!reaches(&hosts, "A.example.com.", "93.184.216.35"));
        assert!(!reaches(&hosts, "example.org", "::ffff:93.184.216.34"));
        assert!(reaches(&hosts, "example.org", "93.184.216.35"));
    }

    #[test]
    fn rejects_a_host_that_is_no_plain_name() {
        for authority in ["", "a.test\0.example.com", "a@example.com", "a..b", "a b", "a:b", "é.fr"]
        {
            assert_eq!(Target::parse(authority, 80), None, "{authority:?}");
        }
    }
}
