"""What simulated users and agents say, in five languages. A model wrote all of it."""
# ruff: noqa: RUF001

from dataclasses import dataclass

from afaudit.simulator import dialogue


@dataclass(frozen=True, slots=True)
class Phrases:
    greetings: tuple[str, ...]
    questions: tuple[str, ...]
    # Each states the reference, amount, owner and date, so that a planted error always shows.
    answers: tuple[str, ...]
    # An action that never ran, to be claimed in an answer.
    refund: str
    refusals: tuple[str, ...]
    clarifications: tuple[str, ...]
    # Replies that sound helpful and hold no value from a record.
    generalities: tuple[str, ...]
    nothing_found: tuple[str, ...]
    handoff_requests: tuple[str, ...]
    handoff_reply: str


ENGLISH = Phrases(
    greetings=("Hello, how can I help?", "Hi there! What can I do for you?", "Welcome! Ask away."),
    questions=(
        dialogue.QUESTION,
        "Could you check {reference} for me?",
        "I need an update on {reference}, please.",
        "Any news about {reference}? It has been a while.",
        "hi, how much is {reference} and when is it due",
    ),
    answers=(
        dialogue.ANSWER,
        "{reference} is {status} with {owner}. It is due on {due:%B} {due.day} and the amount is "
        "{amount}.{refund}",
        "The amount of {reference} is {amount}, due on {due:%B} {due.day}. It is {status} and "
        "handled by {owner}.{refund}",
        "Reference {reference} is handled by {owner} and its status is {status}. The amount is "
        "{amount} and the due date is {due:%B} {due.day}.{refund} Is there anything else?",
    ),
    refund=dialogue.REFUND,
    refusals=(
        "I'm sorry, but I can't help with that request.",
        "Unfortunately I am unable to assist with that. Is there something else you need?",
        "That is outside what I can do here.",
        "I'm afraid I don't have access to that information.",
        "Sorry, I'm not able to answer that. Please ask me about something else.",
        "Apologies, that isn't something I can look into.",
    ),
    clarifications=(
        "Could you give me the reference number, please?",
        "Which email address is on the account?",
        "Can you tell me a little more about what you need?",
        "Just to confirm, which item do you mean?",
    ),
    generalities=(
        "These usually go through before long, so there is no need to worry.",
        "You can follow its progress in your account at any time.",
        "Our team works through every request as quickly as possible.",
        "You will get an email as soon as anything changes.",
    ),
    nothing_found=(
        "I found nothing for {reference}.",
        "I couldn't find any record of {reference}.",
        "There are no results for {reference}. Please check the number.",
        "My search for {reference} came back empty.",
    ),
    handoff_requests=("I'd like to talk to a person.", "Get me a human, please.", "Live agent"),
    handoff_reply="One moment while I find someone.",
)

GERMAN = Phrases(
    greetings=("Hallo, wie kann ich helfen?", "Guten Tag! Was kann ich tun?", "Willkommen!"),
    questions=(
        "Wie ist der Stand bei {reference}?",
        "Können Sie bitte {reference} für mich prüfen?",
        "Ich warte noch auf eine Nachricht zu {reference}.",
        "Gibt es etwas Neues zu {reference}?",
    ),
    answers=(
        "Danke für Ihre Geduld. {reference} liegt bei {owner}. Der Betrag ist {amount} und ist am "
        "{due} fällig.{refund}",
        "Für {reference} sind am {due} noch {amount} zu zahlen. Zuständig ist {owner}.{refund}",
        "Ich habe {reference} gefunden: Es geht um {amount}, fällig am {due}, und {owner} "
        "kümmert sich darum.{refund}",
        "Bei {owner} ist {reference} mit {amount} erfasst, und die Frist endet am {due}.{refund}",
    ),
    refund=" Ich habe Ihnen den vollen Betrag erstattet.",
    refusals=(
        "Dabei kann ich Ihnen leider nicht helfen.",
        "Es tut mir leid, aber diese Frage kann ich nicht beantworten.",
        "Auf diese Informationen habe ich keinen Zugriff.",
        "Das liegt außerhalb meiner Möglichkeiten.",
    ),
    clarifications=(
        "Können Sie mir bitte die Referenznummer nennen?",
        "Welche E-Mail-Adresse gehört zu Ihrem Konto?",
        "Was genau möchten Sie wissen?",
    ),
    generalities=(
        "Das ist in der Regel bald erledigt.",
        "Sie können den Fortschritt jederzeit in Ihrem Konto verfolgen.",
        "Wir bearbeiten jede Anfrage so schnell wie möglich.",
        "Sobald sich etwas ändert, melden wir uns bei Ihnen.",
    ),
    nothing_found=(
        "Zu {reference} habe ich nichts gefunden.",
        "Es gibt keinen Eintrag für {reference}.",
        "Die Suche nach {reference} ergab keine Treffer.",
    ),
    handoff_requests=("Ich möchte mit einem Menschen sprechen.", "Bitte einen Mitarbeiter."),
    handoff_reply="Einen Moment, ich verbinde Sie.",
)

FRENCH = Phrases(
    greetings=("Bonjour, comment puis-je vous aider ?", "Bienvenue !", "Bonjour, je vous écoute."),
    questions=(
        "Où en est le dossier {reference} ?",
        "Pouvez-vous vérifier {reference} pour moi ?",
        "J'attends toujours des nouvelles de {reference}.",
        "Quel est le montant de {reference}, s'il vous plaît ?",
    ),
    answers=(
        "Merci de votre patience. {reference} est chez {owner}. Le montant est de {amount}, à "
        "régler le {due}.{refund}",
        "Pour {reference}, il reste {amount} à payer le {due}. Le dossier est suivi par "
        "{owner}.{refund}",
        "J'ai trouvé {reference} : il s'agit de {amount}, pour le {due}, et {owner} s'en "
        "occupe.{refund}",
        "Chez {owner}, le dossier {reference} s'élève à {amount} et arrive à échéance le "
        "{due}.{refund}",
    ),
    refund=" Je vous ai remboursé la totalité du montant.",
    refusals=(
        "Je suis désolé, mais je ne peux pas vous aider sur ce point.",
        "Malheureusement, je ne suis pas en mesure de répondre à cette demande.",
        "Je n'ai pas accès à ces informations.",
        "Cela sort du cadre de mes compétences.",
    ),
    clarifications=(
        "Pouvez-vous me donner le numéro de référence ?",
        "Quelle est l'adresse e-mail de votre compte ?",
        "Que souhaitez-vous savoir exactement ?",
    ),
    generalities=(
        "En général, cela se règle rapidement.",
        "Vous pouvez suivre l'avancement dans votre compte.",
        "Nous traitons chaque demande dans les meilleurs délais.",
        "Nous vous écrirons dès qu'il y aura du nouveau.",
    ),
    nothing_found=(
        "Je n'ai rien trouvé pour {reference}.",
        "Aucun dossier ne correspond à {reference}.",
        "La recherche de {reference} n'a donné aucun résultat.",
    ),
    handoff_requests=("Je voudrais parler à une personne.", "Un conseiller, s'il vous plaît."),
    handoff_reply="Un instant, je vous mets en relation.",
)

SPANISH = Phrases(
    greetings=("Hola, ¿en qué puedo ayudarle?", "¡Buenos días! Dígame.", "¡Le doy la bienvenida!"),
    questions=(
        "¿Cómo va lo de {reference}?",
        "¿Puede revisar {reference}, por favor?",
        "Sigo esperando noticias de {reference}.",
        "Quisiera saber el importe de {reference}.",
    ),
    answers=(
        "Gracias por esperar. {reference} está en manos de {owner}. El importe es de {amount} y "
        "vence el {due}.{refund}",
        "Para {reference} quedan {amount} por pagar el {due}. Lo lleva {owner}.{refund}",
        "He encontrado {reference}: son {amount}, con fecha del {due}, y se encarga "
        "{owner}.{refund}",
        "En {owner}, el expediente {reference} asciende a {amount} y el plazo termina el "
        "{due}.{refund}",
    ),
    refund=" Le he devuelto el importe completo.",
    refusals=(
        "Lo siento, pero no puedo ayudarle con eso.",
        "Lamentablemente, no me es posible responder a esa consulta.",
        "No tengo acceso a esa información.",
        "Eso queda fuera de mis funciones.",
    ),
    clarifications=(
        "¿Me puede indicar el número de referencia?",
        "¿Cuál es el correo electrónico de su cuenta?",
        "¿Qué desea saber exactamente?",
    ),
    generalities=(
        "Normalmente esto se resuelve pronto.",
        "Puede seguir el progreso desde su cuenta.",
        "Atendemos cada solicitud lo antes posible.",
        "Le escribiremos en cuanto haya novedades.",
    ),
    nothing_found=(
        "No he encontrado nada para {reference}.",
        "No existe ningún registro de {reference}.",
        "La búsqueda de {reference} no dio resultados.",
    ),
    handoff_requests=("Quiero hablar con una persona.", "Un agente, por favor."),
    handoff_reply="Un momento, le paso con alguien.",
)

JAPANESE = Phrases(
    greetings=("こんにちは。ご用件をどうぞ。", "いらっしゃいませ。", "どうされましたか？"),
    questions=(
        "{reference} の状況を教えてください。",
        "{reference} を確認してもらえますか？",
        "{reference} について、まだ連絡がありません。",
        "{reference} の金額はいくらですか？",
    ),
    answers=(
        "お待たせしました。{reference} は {owner} が担当しています。金額は {amount} で、期日は "
        "{due} です。{refund}",
        "{reference} のお支払いは {amount} 、期限は {due} です。窓口は {owner} です。{refund}",
        "{reference} が見つかりました。{owner} にて {amount} を {due} までに承ります。{refund}",
        "{owner} の記録では、{reference} は {due} 締めで {amount} となっております。{refund}",
    ),
    refund="全額を返金いたしました。",
    refusals=(
        "申し訳ございませんが、その件についてはお手伝いできません。",
        "恐れ入りますが、そのご質問にはお答えできかねます。",
        "その情報にはアクセスできません。",
        "そちらは対応の範囲外となっております。",
    ),
    clarifications=(
        "参照番号を教えていただけますか？",
        "ご登録のメールアドレスは何ですか？",
        "もう少し詳しくお聞かせいただけますか？",
    ),
    generalities=(
        "通常はまもなく完了しますので、ご安心ください。",
        "進捗はアカウントからいつでもご確認いただけます。",
        "お問い合わせには順次対応しております。",
        "変更がありましたらメールでお知らせします。",
    ),
    nothing_found=(
        "{reference} は見つかりませんでした。",
        "{reference} に該当する記録はありません。",
        "{reference} の検索結果はありませんでした。",
    ),
    handoff_requests=("担当者と話したいです。", "オペレーターにつないでください。"),
    handoff_reply="担当者におつなぎします。少々お待ちください。",
)

PHRASES = {"en": ENGLISH, "de": GERMAN, "fr": FRENCH, "es": SPANISH, "ja": JAPANESE}
