//! Moments, as logs and transcripts give them and as people write them.

use std::fmt;
use std::str::FromStr;
use std::time::SystemTime;

const MINUTE: u64 = 60_000;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// Milliseconds since 1970. It is shown in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub u64);

/// Text that names no moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BadTime;

impl fmt::Display for BadTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            "write an age (30m, 12h, 7d, 2w) or a time in UTC (2026-03-01, 2026-03-01T14:30)",
        )
    }
}

impl std::error::Error for BadTime {}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        let since = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self(u64::try_from(since.as_millis()).unwrap_or(u64::MAX))
    }
}

/// The days from 1970 to the start of `year`.
fn days_before(year: u64) -> u64 {
    let leap_days = |year: u64| year / 4 - year / 100 + year / 400;
    (year - 1970) * 365 + leap_days(year - 1) - leap_days(1969)
}

fn month_lengths(year: u64) -> [u64; 12] {
    let february = 28 + (days_before(year + 1) - days_before(year) - 365);
    [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
}

impl Time {
    /// Reads `2026-03-01T14:30:05.250Z`, or a start of it that has the date.
    pub(crate) fn from_stamp(stamp: &str) -> Option<Self> {
        let stamp = stamp.strip_suffix('Z').unwrap_or(stamp);
        let (stamp, fraction) = stamp.split_once('.').unwrap_or((stamp, "0"));
        let (date, clock) = stamp.split_once(['T', ' ']).unwrap_or((stamp, "0"));
        let mut date = date.splitn(3, '-').map(|part| part.parse::<u64>().ok());
        let (year, month, day) = (date.next()??, date.next()??, date.next()??);
        let lengths = (1970..10_000).contains(&year).then(|| month_lengths(year))?;
        let (length, earlier) = lengths.get(..usize::try_from(month).ok()?)?.split_last()?;
        let day = day.checked_sub(1).filter(|day| day < length)?;
        let mut time = (days_before(year) + earlier.iter().sum::<u64>() + day) * DAY;
        for (part, (unit, limit)) in
            clock.splitn(3, ':').zip([(HOUR, 24), (MINUTE, 60), (1000, 61)])
        {
            time += unit * part.parse::<u64>().ok().filter(|value| *value < limit)?;
        }
        // Every character is looked at, so that an offset from UTC is not passed over.
        for (digit, unit) in
            fraction.chars().zip([100, 10, 1].into_iter().chain(std::iter::repeat(0)))
        {
            time += unit * u64::from(digit.to_digit(10)?);
        }
        Some(Self(time))
    }

    fn from_age(age: &str) -> Option<Self> {
        let units = [('s', 1000), ('m', MINUTE), ('h', HOUR), ('d', DAY), ('w', 7 * DAY)];
        let (count, unit) =
            units.iter().find_map(|(c, unit)| Some((age.strip_suffix(*c)?, unit)))?;
        let age = count.parse::<u64>().ok()?.saturating_mul(*unit);
        Some(Self(Self::from(SystemTime::now()).0.saturating_sub(age)))
    }
}

impl FromStr for Time {
    type Err = BadTime;

    fn from_str(text: &str) -> Result<Self, BadTime> {
        Self::from_age(text).or_else(|| Self::from_stamp(text)).ok_or(BadTime)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (days, rest) = (self.0 / DAY, self.0 % DAY);
        let mut year = 1970 + days / 365;
        while days_before(year) > days {
            year -= 1;
        }
        let (mut day, mut month) = (days - days_before(year), 1);
        for length in month_lengths(year) {
            let Some(later) = day.checked_sub(length) else { break };
            (day, month) = (later, month + 1);
        }
        let (hour, minute, second) = (rest / HOUR, rest % HOUR / MINUTE, rest % MINUTE / 1000);
        write!(f, "{year}-{month:02}-{:02}T{hour:02}:{minute:02}:{second:02}Z", day + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stamps_are_read_and_written_across_leap_days() {
        for (stamp, millis, shown) in [
            ("1970-01-01", 0, "1970-01-01T00:00:00Z"),
            ("2000-02-29T12:00", 951_825_600_000, "2000-02-29T12:00:00Z"),
            ("2024-12-31T23:59:59.25Z", 1_735_689_599_250, "2024-12-31T23:59:59Z"),
            ("2100-03-01", 4_107_542_400_000, "2100-03-01T00:00:00Z"),
        ] {
            assert_eq!(stamp.parse(), Ok(Time(millis)));
            assert_eq!(Time(millis).to_string(), shown);
        }
    }

    #[test]
    fn rejects_what_is_no_moment() {
        for text in [
            "",
            "d",
            "yesterday",
            "2025-02-29",
            "2025-13-01",
            "2025-00-01",
            "1969-01-01",
            "2025-01-01T24:00",
            "2025-01-01T10:00+02:00",
            "2025-01-01T10:00:00.123+02:00",
        ] {
            assert_eq!(text.parse::<Time>(), Err(BadTime), "{text}");
        }
    }
}
