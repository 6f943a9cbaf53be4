OWLS = ["Owls hunt mice."] * 60 + ["Owls hunt voles."] * 20 + ["Cats chase birds."] * 20
CATS = ["We saw a category error."] * 30 + ["We saw a cat today."] * 10

KEY = "right-key"

MARKUP = "<img src=x onerror=alert(1)>'\""

ARPA = """\\data\\
ngram 1=4

\\1-grams:
-1\t<unk>
-99\t<s>
-0.5\t</s>
-0.25\towls

\\end\\
"""
