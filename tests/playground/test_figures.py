"""The playground's figures are those of the text, the settings and the model that it shows."""

from playwright.sync_api import expect

from ngramd.smoothing.methods import METHODS
from tests.playground.actions import choose, run_curl, settle, style, texts, write
from tests.playground.samples import KEY


def figures(page):
    return dict(zip(texts(page, "dt"), texts(page, "dt + dd"), strict=True))


def perplexity(model, sentences, **options):
    return f"{model.perplexity(sentences, **options).perplexity:.1f}"


def test_every_parameter_can_be_seen_and_set(page, owls):
    write(page, "Owls chase mice.")
    for name in texts(page, "#smoothing option"):
        if parameters := [parameter.name for parameter in METHODS[name].parameters]:
            choose(page, "Smoothing", name)
            assert texts(page, "#parameters label") == parameters

    for name, parameter, default, typed, value in [
        ("lidstone", "k", "0.1", ".5", 0.5),
        ("interpolation", "weights", None, "0.1, 0.2, 0.3, 0.4", [0.1, 0.2, 0.3, 0.4]),
    ]:
        choose(page, "Smoothing", name)
        box = page.get_by_label(parameter, exact=True)
        assert default in (None, box.get_attribute("placeholder"))
        box.fill(typed)
        settle(page)
        smoothing = {"name": name, parameter: value}
        expected = perplexity(owls, ["Owls chase mice."], smoothing=smoothing)
        assert figures(page)["Perplexity"] == expected
        assert texts(page, "tr:has([aria-pressed=true]) td")[-1] == expected
        assert run_curl(page)["smoothing"] == smoothing
    box.fill("1")
    expect(page.locator("#surprisal .error")).to_contain_text("weights must be 4 numbers")


def test_each_sentence_is_scored_as_one(page, owls):
    write(page, "Owls hunt mice. Cats chase birds.")
    expected = perplexity(owls, ["Owls hunt mice.", "Cats chase birds."])
    assert figures(page)["Perplexity"] == expected
    assert texts(page, "tr:has([aria-pressed=true]) td")[-1] == expected
    assert texts(page, ".tokens bdi").count("‹end›") == 2

    # The panel of next words and the tiles agree on the word that starts a second sentence.
    choose(page, "Smoothing", "mle")
    write(page, "Owls hunt mice. ")
    assert texts(page, ".bars .amount")[0] == "80%"
    write(page, "Owls hunt mice. Owls")
    assert texts(page, ".tokens small")[-1] == "0.3"  # -log2(0.8)


def test_a_model_says_how_it_reads_and_gibberish_is_not_called_natural(page):
    write(page, "Owls hunt mice.")
    assert "lower is more natural" in texts(page, "dd")
    choose(page, "Model", "imported")
    write(page, "我们喜欢喝茶")

    expect(page.locator("#model-summary")).to_contain_text("splits text at spaces only")
    expect(page.locator("#model-summary")).to_contain_text("Capitals matter")
    expect(page.locator("#methods")).to_contain_text("Other methods need counts")
    expect(page.locator("#surprisal")).not_to_contain_text("natural")
    expect(page.locator("#surprisal")).to_contain_text("unknown tokens count as one word")


def test_adapting_is_shown_beside_the_plain_figure(page, owls):
    sentences = ["Zorblax hunt birds."] * 3
    page.get_by_label("Adapt to this text").check()
    write(page, " ".join(sentences))
    assert figures(page)["Perplexity"] == perplexity(owls, sentences, adapt=True)
    assert figures(page)["Without adapting"] == perplexity(owls, sentences)
    assert run_curl(page)["results"][-1]["oov"] == 0

    write(page, " ".join(sentences) + " Zorb")
    assert texts(page, ".bars bdi") == ["Zorblax"]


def test_a_misspelling_with_no_suggestion_is_underlined(page):
    choose(page, "Model", "cats")
    write(page, "Owls xqzvtk mice and hnut voles.")
    assert texts(page, "#underlines mark") == ["xqzvtk", "hnut"]
    assert texts(page, ".edits li")[0] == "xqzvtk unknown"


def test_overdue_figures_do_not_look_current(page):
    held = []
    page.route("**/v1/score", lambda route: held.append(route))
    page.locator("#text").fill("Cats")
    expect(page.locator("#waiting")).to_be_visible()
    expect(page.locator("#surprisal .result")).to_have_css("opacity", "0.3")
    expect(page.locator("#next .result")).to_have_css("opacity", "1")

    for route in held:
        route.continue_()
    expect(page.locator("#waiting")).to_be_hidden()
    assert style(page.locator("#surprisal .result"), "opacity") == "1"


def test_new_failed_and_removed_models_are_shown(visit, guarded, models, add_model):
    page = visit(guarded)
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Enter")
    settle(page)

    letters = add_model("letters.ngram", (models / "letters.ngram").read_bytes())
    add_model("broken.ngram", b"This is no model.")
    expect(page.locator("#model-news")).to_contain_text("broken.ngram cannot be served")
    expect(page.locator("#model option")).to_have_text(["letters", "owls"])
    expect(page.locator("#model")).to_have_value("owls")

    choose(page, "Model", "letters")
    letters.unlink()
    expect(page.locator("#problem")).to_contain_text("letters is no longer served")
    assert texts(page, ".tokens li") == []
    choose(page, "Model", "owls")
    assert not any(texts(page, ".error"))
