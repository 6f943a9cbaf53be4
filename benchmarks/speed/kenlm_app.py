"""The peer of the HTTP benchmark: a bare Flask route over `kenlm`, and one that does nothing."""

import flask
import kenlm


def create(model_path):
    app = flask.Flask(__name__)
    model = kenlm.Model(model_path)

    @app.post("/score")
    def score():
        sentences = flask.request.get_json()["sentences"]
        return {"scores": [model.score(sentence) for sentence in sentences]}

    @app.route("/empty", methods=["GET", "POST"])
    def empty():
        flask.request.get_data()
        return "{}"

    return app
