"""A made-up shop in SQLite. A date always has the same orders, whichever day the shop is built on."""

import functools
import random
import sqlite3
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate, product
from typing import Any

COUNTRIES = {
    "United States": "Americas",
    "Germany": "EMEA",
    "Japan": "APAC",
    "United Kingdom": "EMEA",
    "Canada": "Americas",
    "France": "EMEA",
    "Australia": "APAC",
    "Brazil": "Americas",
    "Portugal": "EMEA",
}
CUSTOMERS = [
    f"{first} {trade}"
    for trade, first in product(
        ("Anvils", "Balloons", "Crumpets", "Dirigibles", "Easels", "Flutes", "Gazebos", "Hammocks", "Igloos"),
        ("Example", "Sample", "Pretend", "Imaginary", "Fictional"),
    )
]
PRODUCTS = {
    "Standing Desk": ("Furniture", 54900),
    "Task Chair": ("Furniture", 28950),
    "Bookcase": ("Furniture", 17425),
    "Filing Cabinet": ("Furniture", 13999),
    "Monitor": ("Electronics", 32999),
    "Keyboard": ("Electronics", 8949),
    "Webcam": ("Electronics", 6495),
    "Headset": ("Electronics", 11990),
    "Desk Lamp": ("Lighting", 4575),
    "Floor Lamp": ("Lighting", 9820),
    "Notebook": ("Stationery", 1249),
    "Fountain Pen": ("Stationery", 3615),
    "Whiteboard": ("Stationery", 7730),
    "Stapler": ("Stationery", 1485),
}
_PRICES = [price for _, price in PRODUCTS.values()]
_CUSTOMER_WEIGHTS = list(accumulate(1 / (3 + n * 7 % len(CUSTOMERS)) for n in range(len(CUSTOMERS))))
_SCHEMA = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT, region TEXT);
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, category TEXT, price_cents INTEGER);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, ordered_on TEXT, customer_id INTEGER REFERENCES customers,
    product_id INTEGER REFERENCES products, quantity INTEGER, total_cents INTEGER
);
CREATE INDEX orders_by_date ON orders (ordered_on);
"""


class Shop:
    def __init__(self, today: date) -> None:
        self.today = today

    @functools.cached_property
    def _db(self) -> sqlite3.Connection:
        db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        db.deserialize(_seeded(self.today))
        # CURRENT_DATE follows the shop, so "today" is the same SQL from one day to the next.
        db.create_function("current_date", 0, lambda: self.today.isoformat(), deterministic=True)
        return db

    @property
    def revision(self) -> int:
        """Grows whenever the data changes."""
        return self._db.total_changes

    def query(self, sql: str) -> list[list[Any]]:
        """The rows as they go on the wire: fractions are Decimals with at least two places."""
        return self.table(sql)[1]

    def table(self, sql: str) -> tuple[list[str], list[list[Any]]]:
        cursor = self._db.execute(sql)
        rows = [[_exact(cell) for cell in row] for row in cursor]
        return [column[0] for column in cursor.description or ()], rows

    def advance_day(self) -> None:
        db = self._db
        self.today += timedelta(days=1)
        _add_orders(db, self.today)


def _exact(cell: Any) -> Any:
    # Whole cents divided by 100 once give the float whose shortest form is that amount.
    return Decimal(repr(cell)) + Decimal("0.00") if isinstance(cell, float) else cell


@functools.lru_cache(maxsize=4)
def _seeded(today: date) -> bytes:
    db = sqlite3.connect(":memory:")
    db.executescript(_SCHEMA)
    places = list(COUNTRIES.items())
    db.executemany(
        "INSERT INTO customers VALUES (NULL, ?, ?, ?)",
        [(name, *places[n % len(places)]) for n, name in enumerate(CUSTOMERS)],
    )
    db.executemany(
        "INSERT INTO products VALUES (NULL, ?, ?, ?)", [(name, *facts) for name, facts in PRODUCTS.items()]
    )
    for days_ago in range(730, -1, -1):
        _add_orders(db, today - timedelta(days=days_ago))
    db.commit()
    image = db.serialize()
    db.close()
    return image


def _add_orders(db: sqlite3.Connection, day: date) -> None:
    dice = random.Random(day.toordinal())
    # Odd and even days differ in their count, so moving on a day always moves "orders today".
    count = 2 * dice.randint(1, 3 + day.month // 5) + day.toordinal() % 2
    orders = []
    for customer in dice.choices(range(len(CUSTOMERS)), cum_weights=_CUSTOMER_WEIGHTS, k=count):
        item, quantity = dice.randrange(len(_PRICES)), dice.randint(1, 6)
        orders.append((day.isoformat(), customer + 1, item + 1, quantity, _PRICES[item] * quantity))
    db.executemany("INSERT INTO orders VALUES (NULL, ?, ?, ?, ?, ?)", orders)
