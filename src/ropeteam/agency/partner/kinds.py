"""Everyday things that a need rules out without naming them: "no nuts" also means no walnut cake."""

from ropeteam.agency.partner.phrases import key_words, names

_MEAT = "meat, beef, steak, pork, ham, bacon, sausage, chicken, turkey, duck, lamb, veal, brisket, steakhouse"
_FISH = "fish, salmon, tuna, cod, trout, haddock, anchovy, sardine, mackerel"
_SHELLFISH = "shellfish, shrimp, prawn, crab, lobster, oyster, mussel, clam, scallop"
_DAIRY = "dairy, cheese, cheesecake, cream, yoghurt, yogurt, custard, tiramisu, milkshake"
_KINDS = {
    "nuts": "peanut, walnut, almond, hazelnut, pecan, cashew, pistachio, praline, marzipan",
    "meat": _MEAT,
    "fish": _FISH,
    "shellfish": _SHELLFISH,
    "seafood": f"{_FISH}, {_SHELLFISH}",
    "dairy": _DAIRY,
    "lactose": _DAIRY,
    "gluten": "wheat, bread, pasta, pizza, lasagne, lasagna, spaghetti, sandwich, pastry, couscous",
    "alcohol": "wine, beer, champagne, prosecco, cocktail, whisky, gin",
    "wood": "wooden, oak, walnut, pine, birch, beech, maple, teak, mahogany, plywood",
    "metal": "steel, iron, aluminium, aluminum, brass, copper, chrome",
}
DIETS = {"vegetarian": "meat or seafood", "vegan": "meat or seafood or dairy or eggs or honey"}


def is_of_kind(option: str, thing: str) -> bool:
    """Whether an option names the thing, or a well-known kind of it."""
    kinds = next((each for name, each in _KINDS.items() if key_words(name) == key_words(thing)), "")
    return names(option, thing) or bool(key_words(kinds) & key_words(option))
