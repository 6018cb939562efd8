//! The results, as rows of a Markdown table.

pub fn head() {
    println!("| Measure | Forewarn | Compared with | Ratio |\n|---|---|---|---|");
}

pub fn single(measure: &str, figure: &str) {
    println!("| {measure} | {figure} | | |");
}

/// `other` is named, as in `("squawk", 12.0)`.
pub fn compared(measure: &str, unit: &str, own: f64, (name, other): (&str, f64)) {
    let (ratio, own, other) = (own / other, rounded(own), rounded(other));
    println!("| {measure} | {own} {unit} | {name}: {other} {unit} | {ratio:.2} |");
}

pub fn rounded(figure: f64) -> String {
    let decimals = [1.0, 100.0].into_iter().filter(|it| figure < *it).count();
    format!("{figure:.decimals$}")
}

pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
