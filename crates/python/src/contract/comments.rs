//! Hints for loops, in comments.

use super::{Joiner, loop_view, lower_clause};
use crate::error::{Error, Result};
use ir::{Annotation, Node, Span};
use ruff_text_size::TextRange;

impl Joiner<'_> {
    /// `# invariant:` and `# decreases:` comments, just above a loop or at the start of its body.
    pub(super) fn annotations(&mut self, comments: &[TextRange]) -> Result<Vec<Annotation>> {
        let mut annotations = Vec::new();
        for comment in comments {
            let (program, at) = (&self.module.program, crate::error::span(0, *comment));
            let Some((key @ ("invariant" | "decreases"), text)) =
                program.text(at).trim_start_matches(['#', ' ']).split_once(':')
            else {
                continue;
            };
            let is_blank = |start: u32, end: u32| {
                start <= end
                    && program.text(Span { start, end, source: 0 }).lines().all(|line| {
                        line.trim_start_matches([':', ')', ' ', '\t']).is_empty()
                            || line.trim_start_matches([':', ' ', '\t']).starts_with('#')
                    })
            };
            let column = |offset: u32| {
                program.text(Span { start: 0, end: offset, source: 0 }).rsplit('\n').next().map_or(0, str::len)
            };
            let loops = program.functions.iter().enumerate().flat_map(|(id, function)| {
                Node::Block(function.body.as_deref().unwrap_or_default())
                    .collect(|node| if let Node::Loop(looped) = node { Some((id, looped.span)) } else { None })
            });
            // Between two headers, the comment belongs to the loop that it is inside.
            let mut near = loops.filter(|(_, site)| {
                site.source == 0
                    && (is_blank(site.end, at.start) && column(at.start) > column(site.start)
                        || is_blank(at.end, site.start))
            });
            let Some((function, site)) = near.next() else { continue };
            let (is_measure, text, view, line) =
                (key == "decreases", text.trim().to_owned(), loop_view(program, function, site), program.line(at));
            let source = self.module.add_source(format!("comment on line {line}"), &text);
            match lower_clause(
                &self.module.program,
                &self.module.names,
                &text,
                source,
                view,
                self.module.defs[function].class,
            ) {
                Ok((clause, uses)) => {
                    self.uses.extend(uses);
                    annotations.push(Annotation { site, clause, is_measure });
                }
                // It may well be prose.
                Err(error) => self
                    .module
                    .warnings
                    .push(Error { message: format!("this comment is not used: {}", error.message), ..error }.at(at)),
            }
        }
        Ok(annotations)
    }
}
