"""What the words in a column's name, and in its codes, suggest. The patterns match the output of `words`."""

import re
import unicodedata

_CARD = r"card|token|\bmedia|tarjeta|cartao|carte|karte|\bpan\b|卡|카드|カード"
_TYPE = r"type|class|categor|kind|tipo|类型|类别|卡类|卡种|구분|유형|種別"
NUMBER = r"\bid\b|id$|code|codigo|\bno\b|\bnum|\bnr\b|编号|编码|代码|번호|코드"

BOARDING = (
    r"board|entry|origin|\borigen|start|\b(from|on|in)\b|tap(on|in)|subida|\bembarque"
    r"|上车|[进入]站|승차|乗車"
)
ALIGHTING = r"alight|exit|\bdest|\b(end|to|off|out)\b|tap(off|out)|bajada|desembarque|下车|出站|하차|降車"
TIME = (
    r"time|date|\b(day|ts|at|dia|data|jour|tag)\b|clock|hour|fecha|hora|tiempo|heure|zeit|datum"
    r"|时|時|日|일시|일자|시간|시각"
)
CLOCK = "time|clock|hora|heure|zeit|时间|時刻|시간|시각"
DURATION = "travel|ride|dwell|duration|elapsed|wait"
HOUR = r"\b(hour|hr|hora|heure|stunde)\b|小时"
MINUTE = r"\b(min|minutes?|minuto)\b|分钟"
BOOKKEEPING = (
    r"feed|header|server|receiv|load|insert|creat|updat|modif|sync|settl|clos|process|post|export|schedul"
    r"|birth|expir|结算|清算|上传|入库|정산"
)
"""Of a time at which something other than the tap or the fix happened."""
STOP = r"stop|station|\bstn?\b|estac|parad|\bponto|arret|haltestelle|站|정류|역|駅|停留"
OPERATOR = "agency|operator|company|empresa|公司|회사"
NAME = r"name|\bnom|名|명"
LINE_BEFORE_STATION = r"^(\d+(号线|호선|号線)|(L|Line |Linea |Línea )\d+ ?[-_:]) *"
"""This alone is matched to cells as they are."""

_NOT_AN_ID = rf"{_TYPE}|amount|balance|count|speed|time|date|status|金额|余额"
NAMES: dict[str, tuple[str, str]] = {
    "card_type": (
        rf"^(?=.*({_CARD}|user|rider|passenger|usuario|사용자|이용자))(?=.*({_TYPE}))|concession",
        "^$",
    ),
    "card_id": (rf"{_CARD}|\b(user|rider|customer|account) ?id", rf"{_NOT_AN_ID}|{STOP}|reader|issuer"),
    "is_commuter": ("commut|通勤|통근", "^$"),
    "weight": (r"weight|\bwgt|\bpeso|权重|가중", "^$"),
    "boardings": (r"boardings|\bons\b|entries|passengers|ridership|\bcount\b|客流|승차 ?인원", "^$"),
    "lat": (r"\blat|lat$|latitud|\by\b|north|纬度|緯度|위도|y좌표", "late"),
    "lon": (r"\blon|lon$|lng|longitud|\bx\b|east|经度|経度|경도|x좌표", "^$"),
    "mode": (r"\bmod[eo]\b|transport|行业|수단", "pay|fare|entry"),
    "event": (rf"event|action\b(?<!transaction)|in ?out|(tap|deal|trans\w*|trx|txn|交易) ?({_TYPE})", "^$"),
    "sequence": (r"seq|order|orden|序|순번|순서", "^$"),
    "direction": (r"\bdir|sentido|方向|上下行|방향", "^$"),
    "route_name": (rf"^(?=.*(route|\bline|线路|노선))(?=.*({NAME}))", "^$"),
    "route_id": (r"route|\bline|\bruta|linha|ligne|\blinie|线路|路線|노선", _NOT_AN_ID),
    "vehicle_id": (
        r"\bveh|veiculo|\bbus|\bcar\b|fleet|plate|interno|patente|fahrzeug|车[辆牌号]|車両|차량",
        rf"{_NOT_AN_ID}|{STOP}|route|\bline|business",
    ),
    "parent_station": ("parent", "^$"),
    "zone": (r"zone|zona|district|区域|行政区", "time"),
    "stop_id": (STOP, rf"{_NOT_AN_ID}|seq|order|序|순번|순서"),
    "name": (NAME, "^$"),
}
"""For each field, what its column's name has and what it has not. Earlier fields choose first."""

CODE_WORDS: dict[str, dict[str, str]] = {
    "mode": {
        "bus": r"\b(auto|omni)?bus\b|onibus|colectivo|巴士|公交|버스|バス",
        "metro": r"\b(metro|subway|subte)\b|地铁|地下鉄|지하철",
        "rail": r"^(rail|train|tren)\b|铁路",
        "tram": r"\btram|tranvia|有轨电车",
        "ferry": r"\bferry|轮渡",
    },
    "event": {
        "on": r"\b(entry|enter|entrada|boarding|in|on)$|[进入]站|上车|승차|入場",
        "off": r"\b(exit|salida|saida|alighting|out|off)$|出站|下车|하차|出場",
        "skip": r"top ?up|recarga|充值|충전",
    },
    "card_type": {
        "adult": r"^adult|普通卡|成人|일반",
        "student": r"student|estudiante|学生|학생",
        "senior": r"senior|老[年人]|경로",
        "staff": r"staff|员工",
    },
    "is_commuter": {"true": "^(si|sim|oui|ja|是|예)$", "false": "^(nao|non|nein|否|아니오)$"},
}


def words(text: str) -> str:
    """Lower-case words without accents: `idEstación` and `ID_ESTACION` are both `id estacion`."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[\W\d_]+", " ", bare)
    return " ".join(unicodedata.normalize("NFC", parted).lower().split())
