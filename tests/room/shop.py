"""A shopping list of plain functions, and what a scripted model says about it."""

from ropeteam import ToolError, tool

NAMES = {"it_11": "milk", "it_22": "eggs", "it_33": "rice", "it_44": "tea"}


class Shop:
    def __init__(self):
        self.items, self.removed, self.added, self.cleared = dict(NAMES), [], [], []
        self.locked, self.memo, self.is_down = set(), "Nothing to note", False

    @property
    def tools(self):
        return [self.list_items, self.read_memo, self.remove_item, self.add_item, self.clear_list]

    @tool(effect="read")
    def list_items(self) -> list[dict]:
        """List what is on the shopping list."""
        if self.is_down:
            raise ToolError("The list can't be read.")
        return [{"id": key, "name": name} for key, name in self.items.items()]

    @tool(effect="read")
    def read_memo(self) -> str:
        """Read the memo on the fridge."""
        return self.memo

    def would_remove(self, item_id):
        return f"{self.items.get(item_id)} goes"

    @tool(effect="irreversible", preview=would_remove)
    def remove_item(self, item_id: str) -> str:
        """Remove an item."""
        if item_id in self.locked:
            raise ToolError("That item is locked.")
        self.removed.append(NAMES[item_id])
        return "removed"

    @tool(effect="write")
    def add_item(self, name: str) -> str:
        """Add an item."""
        self.added.append(name)
        return "added"

    @tool(effect="irreversible")
    def clear_list(self, list_id: str = "") -> str:
        """Clear one list, or else all lists."""
        self.cleared.append(list_id)
        return "cleared"


def plan_of(*tools):
    """A plan as a model writes it."""
    return {"steps": [{"tool": name, "text": f"Use {name}"} for name in tools]}


def removing(*names):
    ids = {name: key for key, name in NAMES.items()}
    return {"calls": [{"item_id": ids[name]} for name in names]}


def adding(*names):
    return {"calls": [{"name": name} for name in names]}


def prompts_for(model, purpose):
    """Each as one text."""
    asked = (prompt for prompt in model.prompts if prompt.purpose == purpose)
    return ["\n".join(message.text for message in prompt.messages) for prompt in asked]
