//! The gates as a pipeline, and the consistency checks as arrows among intent, spec and code.

use super::evidence::{Consistency, tone};
use crate::ui::*;
use leptos::prelude::*;

type Corner = (&'static str, f64, f64);

const INTENT: Corner = ("Intent", 260.0, 26.0);
const SPEC: Corner = ("Spec", 80.0, 206.0);
const CODE: Corner = ("Code", 440.0, 206.0);
const ARROWS: [(&str, Corner, Corner); 6] = [
    ("anno_sound", CODE, SPEC),
    ("anno_complete", SPEC, CODE),
    ("doc2code", INTENT, CODE),
    ("code2doc", CODE, INTENT),
    ("doc2anno", INTENT, SPEC),
    ("anno2doc", SPEC, INTENT),
];
/// How far an arrow keeps from the middle of a corner.
const CLEARANCE: f64 = 52.0;

pub fn stage(title: &str, status: &str) -> AnyView {
    let word = if status.is_empty() { "not run" } else { status };
    group(&format!("stage {}", tone(status).class()), [tone(status).sign(), span("name", title), span("small", word)])
}

/// Drawn along the x axis and turned into place, on its own side of the line between the corners.
fn arrow(name: &str, (_, x, y): Corner, (_, to_x, to_y): Corner, tone: Tone) -> AnyView {
    let reach = ((to_x - x).hypot(to_y - y) / 2.0 - CLEARANCE) as i32;
    let (angle, middle) =
        ((to_y - y).atan2(to_x - x).to_degrees() as i32, ((x + to_x) as i32 / 2, (y + to_y) as i32 / 2));
    let place = format!("translate({} {}) rotate({angle}) translate(0 -6)", middle.0, middle.1);
    let upright = format!("translate(0 -13) rotate({})", if to_x < x { 180 } else { 0 });
    view! {
        <g class=tone.class() transform=place>
            <path d=format!("M-{reach} 0H{reach}m-8 -4l8 4l-8 4") />
            <text transform=upright>{format!("{} {name}", tone.glyph())}</text>
        </g>
    }
    .into_any()
}

fn corner((name, x, y): Corner) -> AnyView {
    view! {
        <g class="corner" transform=format!("translate({} {})", x as i32, y as i32)>
            <rect x="-42" y="-18" width="84" height="36" rx="18" />
            <text>{name}</text>
        </g>
    }
    .into_any()
}

pub fn triangle(checks: &[Consistency]) -> AnyView {
    let status = |name| checks.iter().find(|check| check.name == name).map_or("not run", |check| &check.status);
    let arrows = ARROWS.map(|(name, from, to)| arrow(name, from, to, tone(status(name))));
    let label = ARROWS.map(|(name, ..)| format!("{name}: {}", status(name))).join(", ");
    let shapes: Vec<_> = arrows.into_iter().chain([INTENT, SPEC, CODE].map(corner)).collect();
    view! { <svg class="triangle" viewBox="30 0 460 240" role="img" aria-label=label>{shapes}</svg> }.into_any()
}
