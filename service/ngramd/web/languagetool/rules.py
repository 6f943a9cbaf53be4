"""Each kind of edit as a rule, by which clients label matches and turn them off."""

from typing import NamedTuple

from ngramd.errors import InvalidInput
from ngramd.web.languagetool.form import Form, listed


class Rule(NamedTuple):
    id: str
    title: str
    message: str
    category: str = "TYPOS"
    issue_type: str = "misspelling"
    needs_context: bool = False  # whether the words are right in themselves


CATEGORY_NAMES = {"TYPOS": "Possible typo", "CONFUSED_WORDS": "Confused words", "MISC": "Other"}

# LTeX offers "add to dictionary" only where the id ends in _SPELLER_RULE or _SPELLING_RULE.
RULES = {
    "spelling": Rule("NGRAMD_SPELLER_RULE", "Spelling", "This word may be misspelt."),
    "spacing": Rule("NGRAMD_SPACING_SPELLING_RULE", "Spacing", "A space may be missing or extra."),
    "capitals": Rule("NGRAMD_CAPITALS_SPELLING_RULE", "Capitals", "These capitals may be a slip."),
    "wrong_word": Rule(
        "NGRAMD_WRONG_WORD",
        "Wrong word",
        "A similar word fits here better.",
        category="CONFUSED_WORDS",
        needs_context=True,
    ),
    "repetition": Rule(
        "NGRAMD_REPEATED_WORD",
        "Repeated word",
        "This word is repeated.",
        category="MISC",
        issue_type="duplication",
        needs_context=True,
    ),
}


def active_rules(form: Form) -> dict[str, Rule]:
    """The rules that a request leaves on, by kind of edit."""
    enabled_rules, enabled_categories = (
        listed(form, "enabledRules"),
        listed(form, "enabledCategories"),
    )
    disabled_rules = listed(form, "disabledRules")
    disabled_categories = listed(form, "disabledCategories")
    enabled_only = form.get("enabledOnly", "").lower() in ("true", "yes")
    if enabled_only and (disabled_rules or disabled_categories):
        raise InvalidInput("With `enabledOnly`, give no `disabledRules` or `disabledCategories`.")
    if enabled_only and not (enabled_rules or enabled_categories):
        raise InvalidInput("With `enabledOnly`, give `enabledRules` or `enabledCategories`.")

    def is_active(rule: Rule) -> bool:
        if enabled_only:
            return rule.id in enabled_rules or rule.category in enabled_categories
        in_active_category = rule.category not in disabled_categories
        return rule.id not in disabled_rules and (in_active_category or rule.id in enabled_rules)

    # The browser add-on asks twice, once for each level, and would show every match twice.
    if form.get("mode") == "textLevelOnly":
        return {}
    return {kind: rule for kind, rule in RULES.items() if is_active(rule)}
