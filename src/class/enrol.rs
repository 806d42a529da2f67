//! Which hand-in is which student's on the roster.

use crate::{
    error::{Result, usage},
    model::Platform,
    roster::{Matches, Member, Roster},
    sheet::heading_key,
    submission::{Class, HandIn, HandedFile},
};

impl Roster {
    /// For hand-ins that carry none of the roster's kinds of id. A name that two people share matches nobody.
    fn identify_by_name(&self, hand_ins: &[HandIn]) -> Vec<Option<usize>> {
        let names: Vec<String> = hand_ins
            .iter()
            .map(|hand_in| heading_key(hand_in.person.name.as_ref().unwrap_or(&hand_in.id)))
            .collect();
        let directory = self.directory(|member| member.name.as_deref().map(heading_key));
        let is_unique = |name: &String| names.iter().filter(|other| *other == name).count() == 1;
        names
            .iter()
            .map(|name| directory.find_one(name).filter(|_| is_unique(name)))
            .collect()
    }

    /// A Moodle team's folder has the group's number, which may be some student's too.
    fn share_among_teams(&self, hand_ins: Vec<HandIn>) -> Vec<HandIn> {
        let groups = self.directory(|member| member.group.as_deref().map(heading_key));
        let copies = |hand_in: HandIn| {
            let team = hand_in
                .person
                .name
                .as_ref()
                .map(|name| groups.find(&heading_key(name)))
                .unwrap_or_default();
            let copy = |&member: &usize| HandIn {
                id: self.members[member].ids[0].clone(),
                ..hand_in.clone()
            };
            if team.is_empty() {
                vec![hand_in]
            } else {
                team.iter().map(copy).collect()
            }
        };
        hand_ins.into_iter().flat_map(copies).collect()
    }

    fn match_class(&self, class: &mut Class) -> Result<Matches> {
        let is_own_export = self.platform.is_some() && self.platform == class.platform;
        if is_own_export && self.platform == Some(Platform::Moodle) {
            class.hand_ins = self.share_among_teams(std::mem::take(&mut class.hand_ins));
        }
        let mut matches = self.identify(
            &Vec::from_iter(class.hand_ins.iter().map(HandIn::ids)),
            is_own_export,
        );
        if matches.members.iter().any(Option::is_some) {
            return Ok(matches);
        }
        matches.members = self.identify_by_name(&class.hand_ins);
        if matches.members.iter().all(Option::is_none) {
            let (path, theirs, ours) = (
                self.sheet.path.display(),
                &class.hand_ins[0].id,
                self.members[0].ids.join(", "),
            );
            return Err(usage!(
                "{path}: no hand-in matches this roster: hand-ins have ids like {theirs}, the roster like {ours}; use \
                 the platform's own export"
            ));
        }
        let warning = "the roster has none of the hand-ins' ids, so they were matched by full name";
        class
            .warnings
            .push(format!("{warning}; check the names in the report"));
        Ok(matches)
    }

    /// Names the hand-ins, adds an empty one for each member without any, and returns the ids that match nobody.
    pub fn apply(&self, class: &mut Class) -> Result<Vec<String>> {
        let matches = self.match_class(class)?;
        let mut by_member: Vec<Option<HandIn>> = vec![None; self.members.len()];
        let mut strangers = Vec::new();
        for (hand_in, member) in class.hand_ins.drain(..).zip(matches.members) {
            match member.map(|member| &mut by_member[member]) {
                None => strangers.push(hand_in),
                Some(Some(first)) => class.warnings.push(join(first, hand_in)),
                Some(place) => *place = Some(hand_in),
            }
        }
        let unmatched = strangers
            .iter()
            .map(|stranger| stranger.id.clone())
            .collect();
        let named = self
            .members
            .iter()
            .zip(by_member)
            .map(|(member, own)| named_as(member, own, matches.best_id));
        class.hand_ins = named.chain(strangers).collect();
        class.hand_ins.sort_by(|a, b| a.id.cmp(&b.id));
        if let Some(pair) = class
            .hand_ins
            .windows(2)
            .find(|pair| pair[0].id == pair[1].id)
        {
            let (path, id) = (self.sheet.path.display(), &pair[0].id);
            return Err(usage!(
                "{path}: the id {id} fits two students; give each their own"
            ));
        }
        Ok(unmatched)
    }
}

/// Returns the warning for it.
fn join(first: &mut HandIn, second: HandIn) -> String {
    let apart = |file: HandedFile| HandedFile {
        name: format!("{}/{}", second.id, file.name),
        ..file
    };
    first.files.extend(second.files.into_iter().map(apart));
    first
        .earlier_files
        .extend(second.earlier_files.into_iter().map(apart));
    first.person.late |= second.person.late;
    first.person.submitted_at = first.person.submitted_at.max(second.person.submitted_at);
    format!(
        "{} and {} are one student on the roster, and were graded as one hand-in",
        first.id, second.id
    )
}

/// The member's hand-in, or an empty one, with the roster's name and ids.
fn named_as(member: &Member, hand_in: Option<HandIn>, best_id: usize) -> HandIn {
    let ids: Vec<&String> = [&member.ids[best_id]]
        .into_iter()
        .chain(&member.ids)
        .filter(|id| !id.is_empty())
        .collect();
    let mut hand_in = hand_in.unwrap_or_else(|| HandIn {
        id: ids[0].clone(),
        ..HandIn::default()
    });
    // The roster's spelling wins, unless a spreadsheet dropped its leading zeros.
    let is_respelled = |id: &&&String| {
        id.eq_ignore_ascii_case(&hand_in.id) || id.trim_start_matches('0') == hand_in.id
    };
    if let Some(&spelled) = ids.iter().find(is_respelled) {
        hand_in.id = spelled.clone();
    }
    hand_in.person.name = member.name.clone().or(hand_in.person.name.take());
    for id in ids {
        if !hand_in.ids().contains(id) {
            hand_in.person.other_ids.push(id.clone());
        }
    }
    hand_in
}
