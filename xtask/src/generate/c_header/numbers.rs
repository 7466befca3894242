//! The numbers that the C library has given to names. None is ever changed, or given out again.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, bail, ensure};

const HEADING: &str = "\
# The number of each value of the generated enums of include/slotwise.h, as owner, enum, name, number.
# `cargo xtask docs` adds new names. Programs have these numbers built in, so never change or remove a line.
";

/// The largest value that C99 allows in an enum.
const MAX_NUMBER: u32 = i32::MAX as u32;

/// One enum of the header.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Family {
    /// The backend that declares it, or `shared`.
    pub(super) owner: String,
    pub(super) name: String,
}

/// How the values of an enum are numbered. Neither way uses 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Counting {
    Ones,
    Bits,
}

/// For each enum, its names in order of number.
#[derive(Debug, Default)]
pub(super) struct Numbers(BTreeMap<Family, Vec<(String, u32)>>);

impl Numbers {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let mut numbers = Self::default();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let [owner, family, name, number] = line.split_whitespace().collect::<Vec<_>>()[..]
            else {
                bail!("numbers.txt has the damaged line `{line}`");
            };
            let family = Family {
                owner: owner.to_owned(),
                name: family.to_owned(),
            };
            let number = number.parse()?;
            let members = numbers.0.entry(family).or_default();
            // Two branches that each add a name can both take the next number.
            let is_new = members
                .iter()
                .all(|(known, earlier)| known != name && *earlier < number);
            ensure!(
                is_new,
                "numbers.txt repeats a name or a number at `{line}`; remove that line"
            );
            members.push((name.to_owned(), number));
        }
        Ok(numbers)
    }

    pub(super) fn get(&self, family: &Family, name: &str) -> Option<u32> {
        let found = self.0.get(family)?.iter().find(|(known, _)| known == name);
        found.map(|&(_, number)| number)
    }

    /// The number of `name`, which gets the next one if it has none.
    pub(super) fn assign(
        &mut self,
        family: &Family,
        name: &str,
        counting: Counting,
    ) -> Result<u32> {
        if let Some(number) = self.get(family, name) {
            return Ok(number);
        }
        let members = self.0.entry(family.clone()).or_default();
        let number = match (members.last(), counting) {
            (None, _) => 1,
            (Some((_, last)), Counting::Ones) => last + 1,
            (Some((_, last)), Counting::Bits) => last << 1,
        };
        ensure!(
            number <= MAX_NUMBER,
            "`{}` has no number left for `{name}`",
            family.name
        );
        members.push((name.to_owned(), number));
        Ok(number)
    }
}

impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(HEADING)?;
        for (family, members) in &self.0 {
            for (name, number) in members {
                writeln!(f, "{} {} {name} {number}", family.owner, family.name)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_name_never_takes_the_number_of_an_old_one() {
        let mut numbers = Numbers::parse("shared Access gone 1\nshared Access kept 2\n").unwrap();
        let family = Family {
            owner: "shared".to_owned(),
            name: "Access".to_owned(),
        };
        assert_eq!(numbers.assign(&family, "new", Counting::Bits).unwrap(), 4);
        assert_eq!(numbers.assign(&family, "kept", Counting::Bits).unwrap(), 2);
        assert!(numbers.to_string().contains("shared Access gone 1\n"));

        assert!(Numbers::parse("shared Op a 1\nshared Op b 1\n").is_err());
    }
}
