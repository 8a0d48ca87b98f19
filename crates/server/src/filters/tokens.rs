use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use skeg_core::User;

use crate::access::authenticated;

/// Static bearer tokens, and whom each stands for.
#[derive(Clone, Default)]
pub struct Tokens(HashMap<String, Arc<User>>);

/// A token file that cannot be used. The message never quotes a token.
#[derive(Debug, thiserror::Error)]
#[error("line {line} {problem}")]
pub struct TokensError {
    line: u64,
    problem: &'static str,
}

impl Tokens {
    /// Reads kube-apiserver's token file: `token,user,uid` on each line, and optionally `"group1,group2"`.
    pub fn parse(csv: &str) -> Result<Self, TokensError> {
        let mut reader = csv::ReaderBuilder::new();
        reader.has_headers(false).flexible(true).comment(Some(b'#')).trim(csv::Trim::All);
        let mut tokens = HashMap::new();
        // Without types and with any number of columns, a record of text cannot fail to parse.
        for record in reader.from_reader(csv.as_bytes()).into_records().flatten() {
            let refuse = |problem| Err(TokensError { line: record.position().map_or(0, csv::Position::line), problem });
            let (token, name, uid, groups) = match Vec::from_iter(&record)[..] {
                ref columns if columns.iter().all(|column| column.is_empty()) => continue,
                ["", ..] | [_, "", ..] => return refuse("has an empty token or user"),
                [token, name, uid] => (token, name, uid, ""),
                [token, name, uid, groups] => (token, name, uid, groups),
                _ => return refuse(r#"is not token,user,uid or token,user,uid,"group1,group2""#),
            };
            let groups = groups.split(',').map(str::trim).filter(|group| !group.is_empty()).map(Into::into).collect();
            let user = User { name: name.into(), uid: uid.into(), groups, ..User::default() };
            if tokens.insert(token.to_owned(), Arc::new(authenticated(user))).is_some() {
                return refuse("repeats the token of an earlier line");
            }
        }
        Ok(Self(tokens))
    }

    /// The map's keyed hash keeps the time of a look-up from revealing how much of a token was right.
    pub(super) fn user(&self, token: &str) -> Option<Arc<User>> {
        self.0.get(token).cloned()
    }
}

impl fmt::Debug for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.values().map(|user| &user.name)).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_as_people_save_it_reads_like_a_clean_one() {
        let tokens = Tokens::parse("\u{feff}one,ada,1,\"a, b\"\r\n\r\n# a comment\r\n,,,\r\ntwo, bob ,2").unwrap();
        assert_eq!(tokens.user("one").unwrap().groups, ["a", "b", "system:authenticated"]);
        assert_eq!(tokens.user("two").unwrap().name, "bob");
        assert!(tokens.user("").is_none() && !format!("{tokens:?}").contains("one"));
    }

    #[test]
    fn a_bad_line_is_named_without_its_token() {
        for bad in ["secret,ada", "secret;ada;1", ",ada,1", "secret,ada,1,a,b", "first,bob,2"] {
            let message = Tokens::parse(&format!("first,ada,1\n{bad}\n")).unwrap_err().to_string();
            assert!(message.starts_with("line 2 ") && !message.contains("secret"), "{message}");
        }
    }
}
