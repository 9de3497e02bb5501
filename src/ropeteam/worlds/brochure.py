"""The routes and hotels on offer in the trips world. Prices are yen a night."""

from typing import NamedTuple


class RouteOffer(NamedTuple):
    destination: str
    departs: str
    returns: str
    sights: str
    nights: tuple[tuple[str, int], ...]
    """Each city slept in, in order, with the nights spent there."""


class HotelOffer(NamedTuple):
    name: str
    city: str
    price: int
    rating: float


ROUTES = {
    "route-1": RouteOffer(
        "Japan",
        "2026-10-01 08:00",
        "2026-10-07 21:00",
        "Tokyo Disneyland, Senso-ji, Ginza, Mount Fuji, Kyoto culture, Nara Deer Park on October 6",
        (("Tokyo", 4), ("Kyoto", 2)),
    ),
    "route-2": RouteOffer(
        "Japan",
        "2026-10-01 08:00",
        "2026-10-07 23:00",
        "Tokyo Disneyland, Senso-ji, Ginza, Mount Fuji, Nara Deer Park on October 4, Kyoto culture, "
        "Universal Studios Osaka",
        (("Tokyo", 3), ("Kyoto", 2), ("Osaka", 1)),
    ),
    "route-3": RouteOffer(
        "Japan",
        "2026-10-01 10:30",
        "2026-10-07 19:00",
        "Universal Studios Osaka, Nara Deer Park on October 2, Kyoto culture, Ginza",
        (("Osaka", 2), ("Kyoto", 2), ("Tokyo", 2)),
    ),
    "route-4": RouteOffer(
        "Korea", "2026-10-12 09:00", "2026-10-16 20:00", "Seoul palaces, night markets", (("Seoul", 4),)
    ),
    "route-5": RouteOffer(
        "Korea",
        "2026-10-12 11:00",
        "2026-10-16 18:00",
        "Seoul palaces, Busan beaches",
        (("Seoul", 2), ("Busan", 2)),
    ),
    "route-6": RouteOffer(
        "Taiwan", "2026-11-03 07:30", "2026-11-06 22:00", "Taipei 101, hot springs", (("Taipei", 3),)
    ),
    "route-7": RouteOffer(
        "Taiwan", "2026-11-03 12:00", "2026-11-06 17:00", "Tea farms, Jiufen old street", (("Taipei", 3),)
    ),
}

HOTELS = {
    "H-11": HotelOffer("Paper Crane Inn", "Tokyo", 9_400, 4.1),
    "H-12": HotelOffer("Skyline Tower", "Tokyo", 21_000, 4.8),
    "H-13": HotelOffer("Capsule Corner", "Tokyo", 4_800, 3.5),
    "H-21": HotelOffer("Moss Garden", "Kyoto", 16_500, 4.7),
    "H-22": HotelOffer("Lantern House", "Kyoto", 8_900, 4.2),
    "H-31": HotelOffer("Canal View", "Osaka", 9_800, 4.3),
    "H-32": HotelOffer("Station Pods", "Osaka", 5_200, 3.6),
    "H-41": HotelOffer("Palace Gate", "Seoul", 14_000, 4.6),
    "H-42": HotelOffer("Hanok Yard", "Seoul", 7_600, 4.0),
    "H-51": HotelOffer("Harbour Light", "Busan", 8_300, 4.2),
    "H-61": HotelOffer("Jade Court", "Taipei", 11_500, 4.5),
    "H-62": HotelOffer("Metro Bunks", "Taipei", 6_100, 3.8),
}
