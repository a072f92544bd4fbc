"""English abbreviations, and the full stops that end no sentence."""


def _table(rows: str) -> dict[str, str]:
    return dict(row.strip().split("=") for row in rows.split(","))


# These come before what they belong to, so a sentence never ends on one.
LEADING = _table("""
    Mr=Mister, Mrs=Missus, Ms=Ms, Dr=Doctor, Prof=Professor, Mt=Mount, St=Saint, Capt=Captain,
    Sgt=Sergeant, Lt=Lieutenant, Gen=General, Gov=Governor, Sen=Senator, Rev=Reverend, vs=versus,
    e.g=for example, E.g=For example, i.e=that is, I.e=That is, cf=compare, approx=approximately
""")
# Only before a number.
NUMBERING = _table("""
    No=Number, no=number, Fig=Figure, fig=figure, Vol=Volume, vol=volume, Ch=Chapter, p=page,
    pp=pages, Sec=Section, Eq=Equation, Apt=Apartment, ext=extension, Tel=Telephone
""")
TRAILING = _table("""
    etc=et cetera, Jr=Junior, Sr=Senior, Inc=Incorporated, Ltd=Limited, Co=Company, Ph.D=PhD,
    Corp=Corporation, Dept=Department, dept=department, Ave=Avenue, Rd=Road, Blvd=Boulevard,
    Bros=Brothers, et al=et al, Mon=Monday, Tue=Tuesday, Tues=Tuesday, Thu=Thursday,
    Thurs=Thursday, Fri=Friday, Jan=January, Feb=February, Aug=August, Sep=September,
    Sept=September, Oct=October, Nov=November, Dec=December
""")
# After an initial or an abbreviation, only one of these shows that a new sentence has begun.
NEW_SENTENCE = (
    r"""["'”’)]*(?:\s*\Z|\s*\n| +["“]?(?:The|This|That|These|Those|There|Then|They|He|She|It|We"""
    r"|You|I|A|An|But|And|So|If|In|On|At|As|My|Our|His|Her|Please|What|When|Why|How|Do|Is|Let"
    r")\b(?!\.))"
)
# A place to cut a text: after a word too long to be a title or "etc", and before a capital.
FULL_STOP = r"""\.(?<=[a-z]{4}\.)(?=["”]? +["“]?[A-Z])"""
