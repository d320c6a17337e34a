"""In each case «...» marks what must be replaced; every other character must stay."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.writing.masking import is_masked, mask, mask_json, without_placeholders
from memories.writing.masking.cues import PLACEHOLDER

SECRETS = """
my card is «4111 1111 1111 1111»
«4111111111111111»
pls charge «5555-5555-5555-4444» thanks
amex «3782 822463 10005» is the one to use
my card number is «4111 1111 1111 1112», I think
«4111111111111112» is my visa
I lost my debit card, the number was «501812345678»
why was «6011000990139424» declined?
card «4111111111111111» 12/27 «123»
card «4111 1111 1111 1111» 12/27 «123»
card: «4111111111111111», exp 03/28, cvv «737»
my cards are «4111111111111112» and «5555555555554445»
«4111 1111 1111 1111» «5555 5555 5555 4444»
I tried «4111111111111111» 3 times
for my order please take the money from «4111111111111111»
order 2026030112345678 was paid with card «4111111111111111»
card«4111111111111111»
«4111.1111.1111.1111» is the card
«4 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1»
«4111–1111–1111–1111»
The CVC is «1234».
the 3 digits on the back are «552»
我的银行卡号是«6222021234567890123»帮我查一下
卡号«６２２２ ０２１２ ３４５６ ７８９０»
我的信用卡號碼是«4111-1111-1111-1112»，謝謝
«6217001234567890»这是我的卡
钱打到«6228480402564890018»就行
工资卡换了 新的是«6214850212345678»
卡号«六二二二零二一二三四五六七八九零»
安全码«386»
我的card number是«4111111111111111»
订单号20260301123456，卡号«6222021234567890»
account number «12345678», sort code «20-45-67»
routing «021000021» account «9876543210»
my bank account is «0012 3456 789»
send it to «GB82 WEST 1234 5698 7654 32» today
«DE89370400440532013000»
iban: «DE89 3704 0044 0532 0130 01»
iban «NL91 ABNA 0417 1643 00»
iban «FR14 2004 1010 0505 0001 3M02 606» please
收款账号«1234567890123»
我的銀行帳號是«012-345678901234»
my ssn is «123-45-6789»
ssn «123456789»
social security number: «123 45 6789»
it says «219-09-9999» on the form
my NI number is «AB 12 34 56 C»
«JG103759A» is my national insurance number
my aadhaar is «2345 6789 0123»
NRIC «S1234567D»
my id number is «8001015009087»
身份证«11010519491231002X»
我身份证号是«110105199003071234»别告诉别人
«110105 19900307 1234»
«440301198512120019»是我的身份证
身分證字號«A123456789»
香港身份證«A123456(3)»
身份證：«Ｚ６８３３６５（Ａ）»
老身份证«110105900307123»
sfz«110105199003071234»
证件号码：«32010219880808123x»，电话13812345678
passport no. «533380006»
my passport number is «C01X00T47» and it expires in 2031
护照号«E12345678»下个月到期
我的護照是«EA1234567»
driver's license «D1234567»
my driving licence number is «MORGA753116SM9IJ»
drivers license: «S530-4601-2345»
驾照号«310101198001011234»
my password is «hunter2»
my password is «sunshine»
My password is «Tr0ub4dor&3».
password: «correct horse battery staple»
my password is «letmein» and I like tea
the wifi password is "«blue moon rising»"
my password for gmail is «kitty99»
my password for the work laptop is «kitty99», don't forget
I changed my password to «Winter2026!»
pw «abc12345»
user bob pass: «s3cret»
«qwerty123» is my password
I forgot my password, I think it was «mango77»
DB_PASSWORD=«p4ssw0rd»
{"password": "«opensesame»"}
password = "«opensesame»"
login with password «Xy7#kLm»
my passcode is «0420»
my password is «password»
我的密码是«abc123»
密碼：«Qwe!2345»，記得保密
wifi密码«88888888»
密码改成了«zhang@2026»你记一下
支付密码是«１３５７９０»
我的密码是«woaini»
密码是«芝麻开门»
账号xiaoming密码«xm1990»
«abc123456»是我的密码
密码是«一二三四五六»
my pin is «4821»
the PIN for my phone is «902211»
door code «7734»
pin码«1234»
the verification code is «482913»
otp «123 456»
«739201» is your verification code
they texted me a code «55012»
the code is «839201»
验证码«582930»
我收到的驗證碼是«4821»怎么用
验证码发过来了，是«662211»
my key is «sk-proj-abcDEF1234567890abcdef»
用这个«ghp_abcdefghij0123456789ABCDEFGHIJ»试试
«AKIAIOSFODNN7EXAMPLE»
api_key=«9f8e7d6c5b4a39281706»
Authorization: Bearer «abc123def456ghi789»
«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl»
https://example.com/hook?token=«a1b2c3d4e5f6»&page=2
密钥是«a8f5f167f44f4964e6c998dee827110c»
postgres://app:«s3cr@t»@db.example.com/shop
licence key «ABCD1-EFGH2-IJKL3-MNOP4»
my seed phrase is «apple river candy orbit velvet ladder pencil tiger window marble jungle socket»
助记词：«apple river candy orbit velvet ladder pencil tiger window marble jungle socket»
I live at «12 Oak Street», Leeds
i live at «742 evergreen terrace» in springfield
my address is «1200 N Lake Shore Dr, Apt 4B», Chicago
ship it to «Flat 3, 27 Mill Lane», York «YO1 7HH»
we moved to «9 Willow Close» last year
«350 W 42nd St», New York
I live on «Maple Avenue»
my home is at «Gartenstraße 14», Berlin
I live at «18 rue de Lyon»
my address is «44 Broadway», Albany
I'm in Denver, at «1550 Larimer Way»
我住在北京市朝阳区«建国路88号3栋502室»
我家在杭州西湖区«文三路100号»，离公司很近
收货地址：上海市浦东新区«张杨路500弄12号301»
我住«阳光小区5号楼2单元301»
地址是台北市大安區«忠孝東路四段216巷27號5樓»
寄到成都市«天府大道北段1700号»吧
我住在«翠湖花园»
我搬到«幸福里3栋1202»了
我住在深圳南山区«科苑路15号海风花园A座1801»
我家地址是广州市天河区«体育西路１０３号»
我住在南京市«和平路8号»
我家住朝阳区望京西园三区«312楼1单元501»
我住香港九龍«彌敦道100號10樓A室»
我住上海«南京西路20号»
我住«张家港路9号»
use this for my order: «4111111111111111»
订单退款请退到«6222021234567890123»
我的卡号和密码分别是«6222021234567890»和«123456»
密码是«我爱你1314»
my password is «blue horse 42»
my password («hunter2») fails
my passport number is «AB 1234567»
I live above the bakery at «12 Oak Street»
I live at number «12 on Oak Street»
我住在公司附近的«建国路88号3栋»
我住«碧桂园3期8栋1502»
我住在«万科城市花园12栋»
我家门牌号是«502»
«Room 1203, Building 5, No. 88 Jianguo Road», Chaoyang is my address
we live at «10 The Avenue», Bath
the login is bob@example.com / «Hunter22!»
recovery codes: «a1b2-c3d4 e5f6-g7h8»
AWS_SECRET_ACCESS_KEY=«wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY»
"""

HARMLESS = """
I forgot my password
my password is not working
my password is wrong
My password is too short.
my password is expired
the password is case sensitive
the password is required
password must be 12 characters
how do I reset my password?
I use a password manager
password reset link never arrived
I changed my password yesterday
I changed my password on 2026-03-01
send the password to bob@example.com
password = input()
password = getpass.getpass("Password: ")
password = os.environ["DB_PASSWORD"]
def login(user: str, password: str) -> None:
password: ********
api_key = settings.OPENAI_API_KEY
postgres://user:${PASSWORD}@localhost/db
http://localhost:8000/users/@me
the key is consistency
the secret is patience
my token expired after 3600 seconds
I keep my seed phrase in a safe that only my wife and our two kids know how to open
I use sk-learn-style-estimators every day
我忘记密码了
密码是什么
密码不对怎么办
密碼是錯的
密码是我的生日
密码至少8位
密码输错了3次
我在学密码学101
验证码收不到
验证码60秒内有效
my order number is 4111111111111111
order #4111111111111111 hasn't arrived
4111111111111111 is my order number
tracking number 9400 1000 0000 0000 0000 00
tracking: 1Z999AA10123456784
my card was charged twice for order 112-1234567-1234567
IMEI 490154203237518
ISBN 978-3-16-148410-0
my loyalty card number is 6011000990139424
订单号4111111111111111还没发货
訂單編號：6222021234567890123
快递单号SF1234567890123
会员卡号123456789012
我的手机号是13812345678
银行卡绑定的手机是138 1234 5678
我的账号是13812345678
call me on +44 7700 900123
my phone is 415-555-0132
+86 138 1234 5678
email me at sam1990@example.com
my email address is sam1990@example.com
my IP address is 192.168.1.10
card ending in 4242
my card has a limit of $12000
my account has 250000 dollars in it
I opened the account in 2019
尾号1234的卡丢了
卡里还有150000元
my passport expires on 2031-05-04
护照2031年到期
I won in 2019 2020 2021 2022
pi is 3.14159265358979
the timestamp was 1767225600000
error code 50012
my zip code is 94110
the code is 300 lines long
I pinned 1200 photos
a restaurant on Baker Street
the museum at 221 Baker Street
our office is at 10 Fleet Street
I live in Leeds
I live in Notting Hill
I live on a quiet street
I live 5 minutes down the road
it is a 2 hour drive
I bought a 2 TB hard drive
I won 1st place
I live at home with 2 cats
we walked 3 miles along the trail
我住在北京市朝阳区
我住在中山路附近
我每天坐3号线
我知道5号要开会
公司地址是建国路88号
南京路100号那家店很好吃
我住在上海每天走路上班
我穿42号鞋
I love hiking on weekends
我喜欢喝乌龙茶
my passport photo is 600x600
refund for my order 4111111111111111
我住在那个老小区
我住学生公寓
we live in flats mostly
readings 4.11 1.11 1.11 1.11 1.11 1
密码锁是2023年买的
I got my passport on 12052024
"""

ANSWERS = [
    ("What is your password?", "«hunter2»"),
    ("What is your password?", "«sunshine»"),
    ("Please enter your password.", "sure, it's «blue42sky»"),
    ("What is your password?", "I forgot it"),
    ("What is your password?", "no"),
    ("Have you tried resetting your password?", "twice"),
    ("What's your card number?", "«1234 5678 9012 3456»"),
    ("Could you give me the CVV?", "«123»"),
    ("Please tell me the code we sent you.", "«482913»"),
    ("What is your PIN?", "it is «0007»"),
    ("And your passport number?", "«X1234567»"),
    ("What is your address?", "«14 Kingsway», London"),
    ("What is your address?", "London"),
    ("What is your order number?", "4111111111111111"),
    ("Your card was declined. What is your order number?", "123456789012"),
    ("What is your phone number?", "13812345678"),
    ("What year were you born?", "1990"),
    ("请问您的密码是多少？", "«abc888»"),
    ("请问您的密码是多少？", "忘了"),
    ("請提供驗證碼", "«582930»"),
    ("请告诉我您的身份证号", "«12345619900307»"),
    ("您的收货地址是？", "武汉市«珞喻路1037号»"),
    ("请提供订单号", "6222021234567890"),
]


def unmarked(case):
    return case.replace("«", "").replace("»", "")


@pytest.mark.parametrize(
    ("question", "case"),
    [("", line) for line in (SECRETS + HARMLESS).splitlines() if line] + ANSWERS,
)
def test_only_the_secret_is_replaced(question, case):
    masked = mask(unmarked(case), question=question)
    assert PLACEHOLDER.sub("«»", masked) == re.sub("«.*?»", "«»", case)
    assert mask(masked, question=question) == masked


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        ("", "card 4111111111111111", "card [card number]"),
        ("", "卡號4111111111111111", "卡號[银行卡号]"),
        ("请输入验证码", "123456", "[验证码]"),
        (
            "",
            "key:\n-----BEGIN PRIVATE KEY-----\nMIIE\n-----END PRIVATE KEY-----\nok",
            "key:\n[secret key]\nok",
        ),
    ],
)
def test_placeholder_names_the_kind_in_the_language_of_the_text(question, text, expected):
    assert mask(text, question=question) == expected


def test_placeholders_can_be_detected_and_removed():
    assert is_masked(mask("my pin is 4821"))
    assert not is_masked("a [note] to self")
    assert without_placeholders(mask("my pin is 4821.")) == "my pin is ."


def test_json_is_masked_at_any_depth_with_keys_as_context():
    kept = {
        "orderId": "4111111111111111",
        "age": 31,
        "sort_key": "user_12345_profile",
        "vip": True,
        "email_address": "a1@b.com",
    }
    value = {
        "userPassword": "yes",
        "api_key": "onlyletters",
        "payment": [{"card": {"number": 123456789012, "cvv": "123"}}],
        "note": "ssn 123-45-6789",
        "street": "44 Broadway",
        "4111111111111111": 1,
        "5555555555554444": 2,
    }
    masked = mask_json(value | kept)
    assert masked == kept | {
        "userPassword": "[password]",
        "api_key": "[secret key]",
        "payment": [{"card": {"number": "[card number]", "cvv": "[security code]"}}],
        "note": "ssn [ID number]",
        "street": "[street address]",
        "[card number]": 1,
        "[card number] (6)": 2,
    }
    assert mask_json(masked) == masked


fragments = st.sampled_from([*unmarked(SECRETS + HARMLESS).split(), "[password]", "\n", "\x00"])
texts = st.lists(fragments | st.text(max_size=4), max_size=12).flatmap(
    lambda parts: st.sampled_from([" ".join(parts), "".join(parts)])
)


@settings(max_examples=300, deadline=None)
@given(texts, st.sampled_from([question for question, _ in ANSWERS] + [""]))
def test_masking_is_idempotent_and_only_cuts_text_out(text, question):
    masked = mask(text, question=question)
    assert mask(masked, question=question) == masked
    kept = ".+".join(map(re.escape, PLACEHOLDER.split(masked)))
    assert re.fullmatch(kept, text, re.DOTALL)


@settings(deadline=None)
@given(
    st.text("0123456789", min_size=12, max_size=19),
    st.sampled_from(["", " ", "-"]),
    st.sampled_from(["my card number is {} ok", "卡号{}谢谢", "{} is my credit card"]),
    st.booleans(),
)
def test_any_number_called_a_card_is_masked(digits, separator, sentence, full_width):
    written = separator.join(re.findall(".{1,4}", digits))
    if full_width:
        written = written.translate(str.maketrans("0123456789", "０１２３４５６７８９"))
    assert not re.search(r"\d", mask(sentence.format(written)))
