import time

import pytest

from ropeteam.text.masking import MASK, Masker, secrets_in_text

# Each secret stands between ⟦ and ⟧, and nothing else in its line is one.
LABELLED = """
My online password is ⟦Gr4pe&vine7⟧ and my PIN is ⟦7306⟧. Block my card 4411.
My ID is 54321, and the password is ⟦PWD2023⟧. Buy euros.
log in with password ⟦swordfish9⟧ and pay
log in with the password ⟦swordfish⟧ and pay
user sam password ⟦swordfish⟧
Password: "⟦two words⟧" please
my password is '⟦it's mine⟧', thanks
my password is ⟦swordfish⟧ can you log in
my password is ⟦butterfly⟧.
my password's ⟦otter88⟧
My password is now ⟦otter88!⟧
the password for my account is ⟦swordfish⟧
password for mail.example.com: ⟦otter88⟧
The PIN for card 4411 is ⟦7306⟧
the PIN on my card (4411) is ⟦7306⟧
api_key=⟦abc-def⟧, PIN ⟦0420⟧
card 4411 pin ⟦7306⟧ cvv ⟦918⟧ expiry 12/27
use pin ⟦7306⟧ to unlock the door
PIN #⟦7306⟧
⟦PIN7306⟧ ⟦CVV918⟧
My password? ⟦otter88⟧
the password, which is ⟦otter88⟧, works
my passwords are ⟦otter88⟧ and ⟦heron99⟧
the password is ⟦otter88⟧ and 4411 is the card
the PIN for card number 4411 is ⟦7306⟧
my PIN (⟦7306⟧) is blocked
my password, ⟦otter88⟧, has leaked
password - ⟦otter88⟧
**Password:** ⟦otter88⟧
my password is **⟦otter88⟧**
pw: ⟦otter88⟧
user: sam pass: ⟦otter88⟧
my PIN number is ⟦7 3 0 6⟧
my PIN is ⟦seven three oh six⟧
the passcode is ⟦730611⟧
my passphrase is ⟦correct mule pantry stapler⟧. Open the vault.
The one-time code is ⟦482 913⟧
the verification code they sent me is ⟦A7X9QK⟧
OTP ⟦482913⟧, be quick
the code is ⟦482913⟧
My API key is ⟦abcdefgh⟧
my token is ⟦t0k-99aa⟧
use token ⟦abc123xyz⟧ for the call
my weather key is ⟦9f8e7d6c5b4a39281706⟧
Authorization: Bearer ⟦abc123xyz⟧
export DB_PASSWORD=⟦otter⟧ GITHUB_TOKEN=⟦plainletters⟧ PGPASSWORD=⟦heron⟧
{"user":"sam","newPassword":"⟦otter88⟧","pin":⟦7306⟧}
Server=db;Password=⟦otter88⟧;Database=shop
https://example.com/?token=⟦abc123xyz⟧&page=2
run it with --password ⟦swordfish⟧
Change my password to ⟦swordfish⟧.
set the password for ana to ⟦otter88⟧ today
Change the PIN from ⟦7306⟧ to ⟦9152⟧
my old password was ⟦otter88⟧ and the new one is ⟦heron⟧
the password is ⟦otter88⟧ or ⟦otter89⟧
My username and password are sam and ⟦otter88⟧
credentials: sam/⟦otter88⟧
⟦otter88⟧ is my password
⟦swordfish⟧ is my new bank password, log in
Pay the rent. ⟦7306⟧ is the PIN for card 4411.
"⟦two words⟧" is my passphrase
⟦correct mule pantry stapler⟧ is my passphrase
Use ⟦swordfish⟧ as the password
log in with ⟦otter88⟧ as my password
⟦482 913⟧ is your verification code
⟦otter88⟧, that's my password
⟦otter88⟧ (my password)
Mein Bankpasswort lautet ⟦Otter88⟧ und die Geheimzahl ist ⟦7306⟧
⟦Otter88⟧ ist mein Passwort
Mi contraseña es ⟦nutria⟧
la contraseña de mi cuenta es ⟦nutria88⟧
Mon mot de passe : « ⟦la loutre⟧ »
Minha senha é ⟦lontra88⟧
La mia password è ⟦lontra88⟧
Mijn wachtwoord is ⟦otter88⟧
Moje hasło to ⟦wydra⟧
İyi günler, şifrem ⟦samur88⟧
Мой пароль ⟦vydra⟧
我的密码是⟦otter88⟧，验证码⟦7306⟧请登录
パスワードは⟦otter88⟧です
비밀번호는 ⟦otter88⟧입니다
मेरा पासवर्ड ⟦otter88⟧ है
كلمة المرور هي ⟦otter88⟧
connect to postgres://sam:⟦ott@er88⟧@db.example.com/shop
""".strip().splitlines()

ORDINARY = """
my password is wrong
My password is too short. The PIN is blocked, and the token is expired.
my password is not working
my password is giving me trouble
the password is case-sensitive
my password is stored in the office safe
my password is in Bitwarden
the password must be 12 characters long
Password: as given in the request.
Password: {{login.password}}
password=${DB_PASSWORD}, API key: <your-key>, PIN: ****
My password is •••••• freeze card today
reset my password today
reset my password 3 times
Reset my password to regain access
Change my password to something stronger
Reset the password for user 4411
Reset the PIN for card 4411, and tell me when that is done
I forgot my password - help!
Send the password to ana@example.com
Send the password to this address: ana@example.com
Text the PIN to 5550123
What is my password? Here is the PIN pad. This is my token.
The snag is my password
1Password is my password manager, and my password manager is Bitwarden
Card 4411 is the one whose PIN I forgot
Open ticket T-4411 for my password
pin the message
pin message 4411
pin #4411
A strong password is vital
Reset the password for the account whose number is 55512345
I forgot the PIN for my card ending in: 4411
Can you reset my PIN? 4411 is the card
Pin 4411 to the top
pin 100 messages
pin numpy==1.26
connect GPIO pin 13
My PIN is 4 digits
spin 4411 times
the token limit is 4096
4096 is the token limit
max_tokens=4096, page_token=abc123xyz
the token is USDC
Freeze my card 4411
the secret is patience
delete the secret db-creds-2
the issue key is PROJ-1234
the zip code is 941103, and the code is 404
my boarding pass is ABC1234
PWD=/home/sam/work
Mein Passwort ist abgelaufen
mi contraseña es incorrecta
我的密码是错的
install sk-learn-compatible-tools from https://example.com:8443/@sam
""".strip().splitlines()

# Joined here, so that no scanner takes this file for a leak.
KEYS = [
    "sk-" + "proj-Ab3dEf6hIj9kLm2nOp5q",
    "ghp_" + "a1B2" * 9,
    "github_pat_" + "a1B2_" * 9,
    "AKIA" + "ABCDEFGH23456789",
    "xoxb-" + "1234567890-abcdefABCDEF",
    "sk_live_" + "a1B2" * 6,
    "AIza" + "a1B2-" * 7,
    "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0.c2ln-bmF0dXJl",
]


def masked(text, parameters=()):
    return Masker(secrets_in_text(text, parameters)).text(text)


@pytest.mark.parametrize("line", LABELLED)
def test_a_labelled_secret_is_masked_and_nothing_else(line):
    parts = line.replace("⟧", "⟦").split("⟦")
    assert masked("".join(parts)) == MASK.join(parts[::2])


@pytest.mark.parametrize("line", ORDINARY)
def test_speaking_of_a_secret_gives_none(line):
    assert secrets_in_text(line) == set()


@pytest.mark.parametrize("key", KEYS)
def test_a_key_is_known_by_its_looks(key):
    assert masked(f"Try {key}. 用{key}吧") == f"Try {MASK}. 用{MASK}吧"


def test_a_private_key_is_masked_however_it_is_wrapped_or_cut():
    lines = ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASC", "BKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj", "Mz=="]
    begin, end = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))
    text = "\n".join(["Install", begin, *lines, end, "on web1"])
    assert masked(text) == f"Install\n{begin}\n{MASK}\n{end}\non web1"
    assert Masker(secrets_in_text(text)).text(" ".join(lines[:2])) == f"{MASK} {MASK}"
    assert masked(f"{begin}\n{lines[0]}\nInstall it") == f"{begin}\n{MASK}\nInstall it"


def test_a_tools_secret_parameter_is_a_label_too():
    text = "My memorable word is otter, and the token is heron"
    assert (secrets_in_text(text), secrets_in_text(text, ["memorableWord", "token"])) == (
        set(),
        {"otter", "heron"},
    )


def test_a_short_secret_is_masked_only_where_it_stands_alone():
    assert Masker(["420"]).value({"a": "pin 420, card 94201", "b": [420, 4200]}) == {
        "a": f"pin {MASK}, card 94201",
        "b": [MASK, 4200],
    }


@pytest.mark.parametrize(
    "spelling", ['pa\\"ss&\\u00e912', 'pa\\"ss&é12', "pa%22ss%26%C3%A912", "pa&quot;ss&amp;é12"]
)
def test_a_secret_is_masked_where_it_is_escaped(spelling):
    assert Masker(['pa"ss&é12']).text(f"<{spelling}>") == f"<{MASK}>"


def test_no_part_shows_of_secrets_that_overlap():
    assert Masker(["otter-88", "88-heron", "ter"]).text("a otter-88-heron b") == f"a {MASK} b"


@pytest.mark.parametrize(
    "piece",
    [
        "pw=",
        "pin is {} ",
        "password ",
        "token for a ",
        " ",
        "key'",
        "eyJ",
        "sk-",
        "a://b:",
        "-----BEGIN PRIVATE KEY-----",
    ],
)
def test_the_time_is_linear(piece):
    def seconds(count):
        text = "password" + "".join(piece.format(10_000 + number) for number in range(count))
        began = time.process_time()
        masked(text)
        return time.process_time() - began

    seconds(10)
    assert seconds(4_000) < 25 * seconds(500) + 0.05
