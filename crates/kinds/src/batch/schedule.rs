//! The syntax of a CronJob's schedule.

use skeg_core::time::parse_duration;

const DESCRIPTORS: [&str; 7] = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

/// One of the five fields. Its names stand for the numbers from `least` up.
struct Field {
    least: i64,
    most: i64,
    names: &'static [&'static str],
}

const FIELDS: [Field; 5] = [
    Field { least: 0, most: 59, names: &[] },
    Field { least: 0, most: 23, names: &[] },
    Field { least: 1, most: 31, names: &[] },
    Field {
        least: 1,
        most: 12,
        names: &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
    },
    Field { least: 0, most: 6, names: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"] },
];

/// Says what is wrong with a schedule that has no time zone in front.
pub(super) fn check(schedule: &str) -> Result<(), String> {
    if let Some(interval) = schedule.strip_prefix("@every ") {
        let complaint = || format!("failed to parse duration {schedule}: time: invalid duration {interval:?}");
        return parse_duration(interval).map(drop).ok_or_else(complaint);
    }
    if schedule.starts_with('@') {
        return DESCRIPTORS
            .contains(&schedule)
            .then_some(())
            .ok_or_else(|| format!("unrecognized descriptor: {schedule}"));
    }
    let parts: Vec<_> = schedule.split_whitespace().collect();
    if parts.len() != FIELDS.len() {
        return Err(format!("expected exactly 5 fields, found {}: [{}]", parts.len(), parts.join(" ")));
    }
    FIELDS.iter().zip(parts).try_for_each(|(field, part)| {
        part.split(',').filter(|range| !range.is_empty()).try_for_each(|range| field.check(range))
    })
}

fn number(text: &str) -> Result<i64, String> {
    match text.parse() {
        Ok(number @ 0..) => Ok(number),
        Ok(number) => Err(format!("negative number ({number}) not allowed: {text}")),
        Err(_) => Err(format!("failed to parse int from {text}: strconv.Atoi: parsing {text:?}: invalid syntax")),
    }
}

impl Field {
    fn value(&self, text: &str) -> Result<i64, String> {
        let named = (self.least..).zip(self.names).find(|(_, name)| name.eq_ignore_ascii_case(text));
        named.map_or_else(|| number(text), |(value, _)| Ok(value))
    }

    /// Takes `*`, `5`, `1-5`, or any of them with a step such as `/2`.
    fn check(&self, text: &str) -> Result<(), String> {
        let (range, step) = text.split_once('/').map_or((text, None), |(range, step)| (range, Some(step)));
        let (start, end) = match range.split('-').collect::<Vec<_>>()[..] {
            ["*" | "?", ..] => (self.least, self.most),
            [start] if step.is_some() => (self.value(start)?, self.most),
            [only] => (self.value(only)?, self.value(only)?),
            [start, end] => (self.value(start)?, self.value(end)?),
            _ => return Err(format!("too many hyphens: {text}")),
        };
        let complaint = match step {
            Some(step) if step.contains('/') => "too many slashes".into(),
            _ if start < self.least => format!("beginning of range ({start}) below minimum ({})", self.least),
            _ if end > self.most => format!("end of range ({end}) above maximum ({})", self.most),
            _ if start > end => format!("beginning of range ({start}) beyond end of range ({end})"),
            Some(step) if number(step)? == 0 => "step of range should be a positive number".into(),
            _ => return Ok(()),
        };
        Err(format!("{complaint}: {text}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn schedules_are_those_that_the_controller_can_run() {
        for schedule in ["*/15 2 * * 1-5", "30 6 ? jan-mar MON,fri", "5/10  0 1 1 0", "@every 90m", "@midnight"] {
            assert_eq!(check(schedule), Ok(()));
        }
        let wrong = [
            "0 0 2 * * *",
            "60 * * * *",
            "0 0 0 * *",
            "0 0 * * 7",
            "5-1 * * * *",
            "*/0 * * * *",
            "@reboot",
            "@every 1d",
        ];
        for schedule in wrong {
            assert!(check(schedule).is_err(), "{schedule}");
        }
    }
}
