"""The made-up facts of the demo. The site shows them, and the tasks' gold is drawn from them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Collection:
    """One set of things: a list over several pages, a page for each member, and a file of corrections."""

    slug: str
    language: str
    title: str
    columns: dict[str, str]
    """Label → cell format, as Ko-WideSearch writes formats."""
    table: str
    key_width: int = 1
    misprints: dict[tuple[int, int], str] = field(default_factory=dict)
    """(row, column) → what the member's page shows. The corrections put these right."""
    rewordings: dict[str, str] = field(default_factory=dict)
    """Gold → the site's own words for the same thing, which takes a judge to see."""
    tier: str | None = None
    category: str | None = None

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return [tuple(cell.strip() for cell in line.split("|")) for line in self.table.strip().splitlines()]


COLLECTIONS = [
    Collection(
        "lighthouses",
        "en",
        "Lighthouses of the Verrin Isles",
        {"Lighthouse": "name", "Island": "name", "First lit": "date:YYYY-MM-DD", "Height (m)": "int"},
        """
        Gannet Head    | Great Verrin  | 1851-06-12 | 34
        Skerry Point   | Great Verrin  | 1868-10-01 | 21
        Cold Harbour   | Little Verrin | 1874-03-20 | 18
        The Anvil      | Anvil Rock    | 1889-09-09 | 47
        Tern Bank      | Sandholm      | 1902-05-30 | 12
        Kelp Sound     | Sandholm      | 1911-11-15 | 26
        North Stack    | Ravenholm     | 1926-07-04 | 39
        Herring Gate   | Little Verrin | 1938-02-27 | 15
        Last Reef      | Ravenholm     | 1957-08-18 | 29
        """,
        misprints={(1, 3): "12", (4, 2): "1920-05-30"},
        rewordings={"The Anvil": "The Anvil Light", "Sandholm": "Isle of Sandholm"},
    ),
    Collection(
        "ferries",
        "en",
        "Ferry routes of the Verrin Isles",
        {"From": "name", "To": "name", "Vessel": "name", "Minutes": "int", "Cars": "enum:yes|no"},
        """
        Port Verrin  | Cold Harbour | Puffin    | 35  | yes
        Port Verrin  | Sandholm     | Guillemot | 80  | yes
        Port Verrin  | Ravenholm    | Fulmar    | 140 | no
        Cold Harbour | Sandholm     | Puffin    | 50  | yes
        Cold Harbour | Anvil Rock   | Petrel    | 25  | no
        Sandholm     | Ravenholm    | Fulmar    | 65  | no
        """,
        key_width=2,
        misprints={(2, 3): "104", (3, 4): ""},
        rewordings={"Guillemot": "MV Guillemot"},
    ),
    Collection(
        "stations",
        "zh",
        "云栖线的车站",
        {"车站": "name", "所在区": "name", "启用日期": "date:YYYY-MM-DD", "站台数": "int"},
        """
        云栖北 | 松岚区 | 2009-09-28 | 4
        竹溪口 | 松岚区 | 2009-09-28 | 2
        石桥铺 | 临汐区 | 2012-12-30 | 2
        望潮门 | 临汐区 | 2012-12-30 | 6
        青萝湾 | 临汐区 | 2016-06-18 | 2
        落星坡 | 雾岭区 | 2019-01-26 | 3
        雾岭南 | 雾岭区 | 2021-07-01 | 4
        """,
        misprints={(3, 3): "4", (1, 2): "2008-09-28"},
        rewordings={"望潮门": "望潮门站"},
    ),
    Collection(
        "tea",
        "zh",
        "雾岭的茶园",
        {"茶园": "name", "茶类": "enum:绿茶|红茶|白茶", "海拔（米）": "int"},
        """
        听雨园 | 绿茶 | 620
        半山园 | 红茶 | 880
        栖霞园 | 白茶 | 1140
        漱石园 | 绿茶 | 450
        云顶园 | 白茶 | 1530
        """,
        misprints={(2, 2): "1410"},
    ),
    Collection(
        "islands",
        "ko",
        "해솔군의 유인도",
        {"섬": "name", "소속": "name", "인구": "int"},
        """
        가람도 | 해솔군 동해면 | 1240
        나래도 | 해솔군 동해면 | 385
        다솜도 | 해솔군 남포면 | 2710
        라온도 | 해솔군 남포면 | 96
        마루도 | 해솔군 서산면 | 540
        바름도 | 해솔군 서산면 | 178
        새벽도 | 해솔군 서산면 | 63
        아람도 | 해솔군 북항면 | 820
        """,
        misprints={(2, 2): "2170"},
        rewordings={"해솔군 북항면": "북항"},
        tier="easy",
        category="지리",
    ),
    Collection(
        "libraries",
        "ko",
        "해솔군의 도서관",
        {
            "도서관": "name",
            "개관일": "date:YYYY-MM-DD",
            "면적": "float:1",
            "주말 개관": "enum:있음|없음",
            "누리집": "url",
        },
        """
        가람 도서관 | 1998-04-12 | 1520.5 | 있음 | https://library.example/garam
        물빛 도서관 | 2004-10-09 | 860.0  | 없음 | https://library.example/mulbit
        솔숲 도서관 | 2011-03-02 | 2340.8 | 있음 | /
        등대 도서관 | 2016-09-01 | 410.2  | 없음 | https://library.example/deungdae
        별마루 도서관 | 2022-05-05 | 3105.0 | 있음 | https://library.example/byeolmaru
        """,
        misprints={(1, 1): "2004-09-10", (3, 2): ""},
        tier="medium",
        category="문화",
    ),
    Collection(
        "regatta",
        "ko",
        "해솔 요트 대회의 종목별 우승",
        {"연도": "int", "종목": "name", "우승 팀": "name", "참가 척수": "int", "비고": "text"},
        """
        2022 | 단거리 | 가람 돛단배 | 24 | 대회 신기록
        2022 | 장거리 | 다솜 바람 | 11 | /
        2023 | 단거리 | 나래 물결 | 31 | 비로 하루 연기
        2023 | 장거리 | 다솜 바람 | 14 | 2연패
        2024 | 단거리 | 가람 돛단배 | 28 | /
        2024 | 장거리 | 마루 갈매기 | 17 | 첫 출전
        """,
        key_width=2,
        misprints={(2, 2): "라온 물결", (0, 3): "42"},
        rewordings={"대회 신기록": "신기록"},
        tier="hard",
        category="스포츠",
    ),
]
