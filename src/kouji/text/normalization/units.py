"""The names of units, currencies and measure words."""

import re
from collections.abc import Iterable


def name_table(pairs: str) -> dict[str, str]:
    """From "kg,KG=千克 g=克"."""
    rows = (pair.split("=") for pair in pairs.split())
    return {symbol: name for symbols, name in rows for symbol in symbols.split(",")}


def any_of(symbols: Iterable[str]) -> str:
    """A regular expression for the longest of `symbols` that matches."""
    return "|".join(map(re.escape, sorted(symbols, key=len, reverse=True)))


UNITS = name_table("""
    km,KM,Km,㎞=公里 m=米 dm=分米 cm,CM,㎝=厘米 mm,MM,㎜=毫米 μm,um=微米 nm=纳米
    ft=英尺 inch=英寸 mi=英里
    km²,km2,㎢=平方公里 m²,m2,㎡=平方米 dm²=平方分米 cm²,cm2,㎠=平方厘米 mm²,mm2=平方毫米 ha=公顷
    m³,m3,㎥=立方米 dm³=立方分米 cm³,cm3=立方厘米 L,l=升 dL,dl=分升 mL,ml,ML,㎖=毫升 μL,μl=微升
    t=吨 kg,KG,Kg,㎏=千克 g=克 mg,㎎=毫克 μg,ug=微克 lb,lbs=磅 oz=盎司
    h,hr,hrs=小时 min,mins=分钟 s,sec=秒 s²=二次方秒 ms=毫秒 μs=微秒 ns=纳秒
    ℃,°C,°c=摄氏度 ℉,°F=华氏度 °=度 ′=分 ″=秒
    Hz,hz,HZ=赫兹 kHz,KHz,khz=千赫兹 MHz,mhz=兆赫兹 GHz,ghz=吉赫兹 dB,db=分贝
    V=伏 kV,KV=千伏 mV=毫伏 mA=毫安 mAh,mah=毫安时 Ah=安时 Ω=欧姆 kΩ=千欧
    W=瓦 kW,KW,kw=千瓦 MW=兆瓦 GW=吉瓦 Wh=瓦时 kWh,kwh,KWh,kW·h=千瓦时
    kJ=千焦 cal=卡 kcal=千卡 Pa=帕 hPa=百帕 kPa=千帕 MPa=兆帕 mmHg=毫米汞柱 N·m,Nm=牛米
    mol=摩尔 mmol=毫摩尔 μmol=微摩尔 px=像素 fps=帧每秒 rpm=转每分钟 bpm=次每分钟 mph=英里每小时
    Mbps=兆比特每秒 Gbps=吉比特每秒 kbps,Kbps=千比特每秒 MB=兆
    米²=平方米 米³=立方米 厘米²=平方厘米 厘米³=立方厘米 分米²=平方分米 分米³=立方分米 千米²=平方千米
    毫米²=平方毫米 mm³=立方毫米 km³=立方千米 hm²=公顷 ft²=平方英尺 yd=码 cc=毫升 gal=加仑
    ng=纳克 pg=皮克 mcg=微克 uL,ul=微升 ps=皮秒 ºC,˚C=摄氏度 ºF=华氏度 º,˚=度 rad=弧度 THz=太赫兹
    μF,uF=微法 nF=纳法 pF=皮法 mF=毫法 mH=毫亨 μH,uH=微亨 μA,uA=微安 kA=千安 μV=微伏 MΩ=兆欧 mΩ=毫欧
    mW=毫瓦 μW=微瓦 kVA=千伏安 MWh=兆瓦时 GWh=吉瓦时 TWh=太瓦时 hp=马力 dBm=分贝毫瓦
    MJ=兆焦 KJ=千焦 Kcal=千卡 eV=电子伏 keV=千电子伏 MeV=兆电子伏 GeV=吉电子伏 kN=千牛
    kpa,KPa=千帕 Mpa=兆帕 GPa=吉帕 bar=巴 atm=个标准大气压 psi=磅每平方英寸
    lm=流明 lx,lux=勒克斯 cd=坎德拉 nit,nits=尼特 Sv=希沃特 mSv=毫希沃特 μSv=微希沃特 Bq=贝克勒尔
    nmol=纳摩尔 pmol=皮摩尔 umol=微摩尔 IU=国际单位 mIU=毫国际单位 bit=比特
    bps=比特每秒 r/min=转每分钟
""")
# People type the longer symbols in any case: 300MWH, 5000MAH.
UNITS |= {
    variant: name
    for symbol, name in UNITS.items()
    if len(symbol) > 2 and symbol.isascii() and not symbol.islower()
    for variant in (
        symbol.upper(),
        symbol.lower(),
        symbol.capitalize(),
        symbol[:2].upper() + symbol[2:],
    )
    if variant not in UNITS
}
# Letters that are units only where the sentence is about what they measure: 5A景区 has no amperes.
UNITS_IF_ABOUT = {
    "A": ("安", "电流|[额定]定|充电|快充|保险丝|插座|断路器|输[出入]|\\dV"),
    "N": ("牛", "力|重"),
    "J": ("焦", "功|能量?|热"),
    "K": ("开尔文", "温度|色温|绝对零度|[沸熔]点"),
    "F": ("法拉", "电容"),
    "H": ("亨利", "电感"),
    "T": ("特斯拉", "磁"),
    "C": ("库仑", "电荷"),
    "U": ("单位", "酶|胰岛素|/L"),
    "bp": ("个基点", "利率|[加降]息|收益率|利差|LPR"),
    "BP": ("个基点", "利率|[加降]息|收益率|利差|LPR"),
    "v": ("伏", "电"),
    "d": ("天", "周期|疗程|半衰期|天数"),
}
UNIT = rf"(?:{any_of(UNITS)})(?![A-Za-z])"
TEMPERATURE = "℃|℉|°[CcF]|摄氏|华氏"

CURRENCIES = name_table("""
    ¥,RMB,CNY,RMB¥=元 $,US$,USD=美元 €,EUR=欧元 £,GBP=英镑 JPY,JP¥=日元 ₩,KRW=韩元 HK$,HKD=港元
    NT$,TWD=新台币 A$,AU$,AUD=澳元 C$,CA$,CAD=加元 S$,SGD=新加坡元 CHF=瑞士法郎 ₽,RUB=卢布
    ₹,INR=卢比 ฿,THB=泰铢 ₫,VND=越南盾
""")

# Words that are counted: 2 before one of them is 两, and a long number is a quantity, not a code.
MEASURE = (
    "[个只本条张件位名人口头匹辆台部架艘棵株朵片块根支把杯瓶碗盘盒箱包袋桶罐份双对套副串束群批堆"
    "次回遍趟场顿声句首篇段封页幅座间所家栋幢层户扇面颗粒枚滴种类样项门节款笔道步圈轮局盏顶床勺餐"
    "天周年岁秒分点晚夜倍成折元毛角米里尺寸斤克吨磅升亩度伏瓦卡票股站字行列排组队卷册集章期届代人处"
    "百千万亿兆余多几]"
    "|回合|小时|星期|礼拜|钟头|刻钟|季度|世纪|公[里斤分顷升]|[厘毫微纳分]米|毫[升克秒安]|英[里尺寸镑]"
    "|[平立]方|平米|[美欧日韩港澳加]元|人民币|摄氏|加仑|盎司|光年|海里|左右|以[上下内]|积分|像素|室(?=\\d[厅卫])|[厅卫男女胜负平居]"
    "|兄[弟妹]|姐[妹弟]|夫妻|口子|父[子女]|母[子女]|连[胜败冠跌涨]|[国地省市校院厂店方边侧端者科球车船枪拳脚]"
    "(?![厢位道址票术机房续口])|[菜汤题单季任岸极性]|学[分期年]|课时|房(?=\\d)|大(?![道街队厅楼于约概])"
)
# These open with a measure word and are none, though the dictionary may not show it.
NOT_A_MEASURE = (
    "期间|周[一二三四五六日]|星期[一二三四五六日天]|点击|分[别机]|只[能限有要]|本人|首[发映播飞]|天[猫气津]|[台周]风"
    "|行[程动吗不]|对[不吗吧]|多少|回复|人工|大促|所[示列]"
    "|回[国来去家]|代入|部队|本科(?![学幻普技])|支[出付](?![的了])"
)
# A number directly after one of these says which: 图2, 方案一.
LABELS = (
    "[图表例式卷题]|选项|方[案法式]|步骤|附[件录]|问题|阶段|版本|类型|条件|情[况形景]|场景|练习|实验"
    "|任务|模[块式]|材料|要点|原因|误区|技巧|建议|规则|定理|性质|假设|观点|数字|线程|选手"
)
# After these, a number says which one, not how many: 2楼 is 二楼.
RANK = (
    "[号楼月日班级等线路期两折]|室(?!\\d[厅卫])|年级|年[0-9]+班|单元|季度|世纪|点[0-9]+[%元米]|次[元方幂]|分之"
    "|[档区]|维|进制|手|次(?:函数|曲线|根式|项|创作|伤害|感染|开发)|元[一二]次|度烧[伤烫]|把手|人转|分法"
    "|代(?:身份证|机|产品)|类(?:疫苗|医疗|账户|卡)|本(?:院校|线|大学)|段奶粉"
)
