"""What a person or a model sees of an article: all, or an ablation of Ko et al. (2022)."""

FULL = "full"
CONDITIONS = {
    FULL: "Whole article, anchor marked",
    "no-context": "Nothing before the anchor",
    "no-anchor": "Anchor not marked",
    "neither": "Neither context nor anchor",
}
