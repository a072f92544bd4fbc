"""The model-written items of the built-in sets, chosen for the sounds that they cover."""

# Every initial, and no final twice. Each character is common and has one everyday reading.
SYLLABLES = (
    *"八天风猪丝村",  # first tone
    *"盘门球来鞋云",  # second
    *"米女口水早我",  # third
    *"定挂坏叫唱热",  # fourth
)

# A particle, a question word or A-not-A makes each of these a question, whatever its tune.
WORDED_QUESTIONS = (
    "你吃过早饭了吗？",
    "这趟车去机场吗？",
    "我可以坐在这里吗？",
    "我的雨伞呢？",
    "他们在聊什么呢？",
    "你是新来的同学吧？",
    "外面已经不下雨了吧？",
    "谁把窗户打开了？",
    "你为什么不高兴？",
    "这双鞋多少钱？",
    "附近哪里有药店？",
    "你想不想喝茶？",
    "这个办法好不好？",
    "他有没有回家？",
)
# Only intonation marks these. Two end on each tone.
BARE_QUESTIONS = (
    "你明天就出发？",
    "他还在加班？",
    "你们都不来？",
    "这些只要十元？",
    "你现在就走？",
    "冰箱里没有水果？",
    "他一个人去？",
    "你还没吃饭？",
)

# The words before each number make the front end read it digit by digit.
DIGITS = (
    "电话是13805172946。",
    "电话是15962408371。",
    "电话是18734690025。",
    "电话是17126853904。",
    "电话是010-62849375。",
    "电话是021-53097468。",
    "请拨打96847。",
    "验证码是4071。",
    "验证码是928536。",
    "验证码是660142。",
    "验证码是375599。",
    "密码是8264。",
    "密码是741183。",
    "房间号是2609。",
    "邮编是310058。",
    "尾号是9357。",
    "编号是73922。",
    "订单号是50281746。",
    "0487。",
    "05639。",
)

# A recogniser can guess an acronym from a part of it, so the strings after them, which mean
# nothing, hold the whole alphabet.
LETTERS = (
    "USB。",
    "GDP。",
    "KTV。",
    "CEO。",
    "我在看NBA。",
    "请发PDF文件。",
    "他通过了HSK考试。",
    "中国加入了WTO。",
    "医生建议做MRI。",
    "附近没有ATM。",
    "请输入QAF。",
    "请输入JLC。",
    "请输入ZUH。",
    "请输入XOB。",
    "请输入YND。",
    "代码是WGE。",
    "代码是RKP。",
    "代码是IVM。",
    "代码是STZ。",
    "代码是LQJ。",
)
