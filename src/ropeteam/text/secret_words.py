"""The words with which people give a secret, and those with which they only speak of one. In lower case."""

# ruff: noqa: SIM905

# Labels, by what their value may look like. A space stands for any separator, or none.
PASSWORD = (
    r"pass words?|pass code|passwd|pwd|p/?w|security answer|pass phrase|(?:seed|recovery|secret) phrase"
    r"|(?:api|secret|private|access|account|license|licence|signing|encryption|master|recovery|wi fi) key"
    r"|(?:api|access|auth|refresh|bearer|session|bot) token|(?:client|api|app|webhook|jwt) secret"
    r"|clave(?<=mi\sclave)|passwort|kennwort|contrase[ñn]a|mot de passe|mdp|senha|palavra passe"
    r"|parola d'ordine|wachtwoord"
    r"|lösenord(?:et)?|passord(?:et)?|adgangskode|salasana(?:ni)?|hasło|heslo|şifre[ms]?i?|kata sandi"
    r"|mật khẩu|парол[ьяе]м?|密码|密碼|口令|密钥|パスワード|비밀번호|पासवर्ड|كلمة (?:المرور|السر|مروري)"
)
CODE = (
    r"pin(?: code| number| nummer|码|コード)?|cvv2?|cvc2?|t?otp(?: code)?|ssn|social security number"
    r"|(?:one time|verification|security|access|auth|authentication|authenticator|2fa|mfa|two factor"
    r"|sms|login|recovery|backup|door|alarm|unlock) code|2fa"
    r"|geheimzahl|(?:sicherheits|bestätigungs|einmal)code|code (?:pin|secret|confidentiel|de vérification)"
    r"|c[óo]digo (?:pin|de (?:seguridad|verificación|segurança|verificação))|nip"
    r"|пин(?: код)?|код подтверждения|验证码|驗證碼|暗証番号|認証コード|인증번호|पिन"
)
TOKEN = r"token|secret|bearer|authorization: basic|pass(?=\s?[:=]|\sis\b)|clave|jeton|токен"
# These name harmless things as often, so their value must look the part.
KEY = r"key"
SIX_DIGITS = r"code(?:(?<=the\scode)|(?<=my\scode)|(?<=your\scode))"
LOGIN = r"credentials|creds"

# "Password manager" and "next page token" name no secret.
BEFORE_OTHER_THING = r"page|pagination|next|sync|continuation|cursor|max|min|boarding|public|idempotency"
AFTER_OTHER_THING = (
    r"manager|reset|policy|hint|limit|length|field|file|rules?|requirements?|problem|issue|strength|change"
    r"|expiry|count|budget|vault|page|form|box|prompt|protection|authentication|login|pad|holder|name|id"
)

IS = (
    r"is|are|was|(?:will|should|must|would|to)\sbe|reads|equals|remains|becomes"
    r"|ist|lautet|es|era|est|c['’]est|é|è|är|er|luidt|jest|(?<=hasło\s)to|это|adalah|là|هي|هو"
)
ADVERBS = (
    r"now|still|just|simply|actually|currently|always|also|literally|probably|maybe|either|sure|ok|yes"
    r"|it['’]s|it\sis|(?:set|changed|reset|updated)\sto|as\sfollows|the\sfollowing|this(?=:)|jetzt|ahora"
)
ABOUT = (
    r"for|of|to|on|at|in|from|that|which|i|we|you|they|he|she|für|von|zum|de|del|du|do|da|para|pour|di|per"
    r"|voor|van|для|от"
)
WHOSE = r"my|the|our|your|his|her|their|meine?|das|die|mi|la|el|mon|le|minha|meu|mia|mijn|мой|ваш"
CHANGE = r"set|reset|chang|updat|switch|änder|setze|cambi|mud|alter|смени|измени|поменя"
TO = r"to|as|auf|zu|por|a|en|para|на"
UNITS = (
    r"digits?|characters?|chars|letters|words|times|bits?|bytes|minutes?|hours?|days?|weeks?|months?|years?"
)

CLAUSE_ENDS = frozenset("and but or so then please because thanks if und aber bitte y pero et mais e".split())
FUNCTION_WORDS = CLAUSE_ENDS | frozenset(
    """
    a an the my your our his her their its this that these those some any no none each every all both another
    i me you he she it we they them one what which who whose where when why how here there whatever
    something anything nothing everything someone somewhere it's that's what's i'm i've i'll i'd let's
    is are was were be been being am has have had do does did can could will would should must may might
    isn't wasn't don't doesn't didn't can't cannot won't haven't hasn't not never
    as at by for from in into of off on onto out over to up with within without about above below under
    after before behind between inside like near per since than through until via down next
    nicht kein keine ein eine der die das dies hier wo was wie im auf bei mit zu
    el la los las un una muy esta este esto cuál cual qué aquí en
    le les une pas très trop dans sur quel ceci voici não muito uma qual isso non troppo niet te dit wat
    не это какой вот
    """.split()
)
ORDINARY_WORDS = FUNCTION_WORDS | frozenset(
    """
    wrong right correct incorrect invalid valid bad good fine okay ok great weak strong secure insecure safe
    unsafe short long old new same different similar identical easy hard simple complex difficult tough
    blank empty null nil true false yes yeah yep nope unknown unset set default optional mandatory necessary
    private public secret confidential personal sensitive important urgent critical unique random temporary
    permanent current active inactive dead stale obsolete due overdue ready done gone lost stuck useless
    broken stolen forgotten given hidden written known shown taken chosen sent kept held made left told
    missing working failing expiring pending changing annoying confusing following unavailable available
    terrible horrible awful impossible visible vulnerable acceptable unacceptable unusable lowercase uppercase
    numeric alphanumeric case auto date mine yours ours theirs elsewhere enough more less much most
    too very quite rather pretty way far almost already again also always still just now only even ever often
    soon later today tomorrow yesterday tonight sometimes somehow perhaps maybe indeed anyway
    really probably definitely currently actually apparently obviously usually exactly
    see use ask help need want know think forgot forget remember reset change update send check try make get
    give tell show find look keep leave put take enter type log sign click go let fix generate create choose
    wait skip stop cancel sorry sure why idea unsure
    problem issue thing trouble question answer reason part key strength length expiry string text value
    required characters minimum maximum least super kind sort bit real total garbage rubbish junk essential
    rate read write full free live test fake dummy
    falsch richtig abgelaufen ungültig gesperrt vergessen weg sicher unsicher geheim leider schon noch sehr
    incorrecta incorrecto correcta inválida débil segura demasiado secreta caducada
    faux erroné expiré invalide bloqué oublié perdu faible toujours
    errada incorreta fraca expirada sbagliata errata scaduta fout verkeerd verlopen onjuist fel feil forkert
    неверный неправильный забыл błędne nieprawidłowe salah sai خاطئة
    """.split()
)
