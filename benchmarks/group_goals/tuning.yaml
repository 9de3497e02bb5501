# These cases are model-written and model-labelled, without sight of the product's source or prompts.
# All people are made up. Tuning half: free to read and to tune on.
#
# Groups that have made a decision and must share out the work. Each has:
#   id, goal, decision   its name, what the group set out to do, and what it decided
#   start                the day on which work starts and the messages are written (ISO date, as text)
#   members              each with a name and:
#     says               their own messages, on trades, absences and wishes
#     can                plain words for kinds of work that fit them ([] if they named none)
#     away               when they can't work: from and to, both days included (ISO dates, as text)
#   already_done         words, any of which names work that a member said is done and that needs no step

- id: tg01
  goal: Do something with the empty yard behind our flats
  decision: Build four raised beds with a rainwater tank
  start: '2027-03-01'
  members:
    - name: Wes
      says: ['20 years a chippy, anything wood give it here', off to my daughter's 8th to the 14th of March tho]
      can: [carpentry, building, wood]
      away:
        - {from: '2027-03-08', to: '2027-03-14'}
    - name: Amina
      says: [I do the books for a dental practice so I can mind the kitty, landlord's permission came through already
          btw]
      can: [budget, money, accounts]
      away: []
    - name: Carol
      says: ['no lifting for me with this hip, but I''ve grown veg all my life']
      can: [plants, seeds, gardening]
      away: []
    - name: Dan
      says: [not a plumber whatever Carol tells you. I do have a van]
      can: [driving, delivery, transport]
      away: []
  already_done: [permission, landlord]

- id: tg02
  goal: Raise money for the school library
  decision: Hold a quiz night on 28 May
  start: '2027-05-03'
  members:
    - name: Pia
      says: ['graphic designer by day, so posters are no bother', 'in Oslo for work all next week, mon to fri']
      can: [design, posters, publicity]
      away:
        - {from: '2027-05-10', to: '2027-05-14'}
    - name: Greg
      says: ['hall''s booked and paid, did it friday', I teach history and would LOVE to write the questions]
      can: [questions, writing, hosting]
      away: []
    - name: Sunil
      says: ['I run a cafe, can feed 80 no problem. just dont hand me a microphone']
      can: [food, catering, drinks]
      away: []
  already_done: [hall, venue]

- id: tg03
  goal: Renovar la web de nuestra protectora de animales
  decision: Hacer una web nueva con fichas de adopción y donativos
  start: '2027-09-06'
  members:
    - name: Marta
      says: ['soy programadora, lo técnico para mí', 'eso sí, del 13 al 19 estoy de viaje y sin portátil']
      can: [programming, website, technical]
      away:
        - {from: '2027-09-13', to: '2027-09-19'}
    - name: Iván
      says: ['hago fotos de bodas, con perros me apañaré', el dominio ya lo compré ayer]
      can: [photos, photography]
      away: []
    - name: Noa
      says: ['de ordenadores ni idea, pero fui periodista y escribir se me da bien']
      can: [writing, texts, editing]
      away: []
  already_done: [dominio, domain]

- id: tg04
  goal: Find our six-person firm a better office
  decision: Move to the unit on Canal Street by the end of November
  start: '2027-11-01'
  members:
    - name: Bo
      says: [networks and phones are my dept, 'out the 15th to 17th, sorry 18th, for a conference']
      can: [network, IT, computers, phones]
      away:
        - {from: '2027-11-15', to: '2027-11-18'}
    - name: Hattie
      says: [lease is signed so nobody needs to chase that, I'm the one who talks to clients and suppliers all day anyway]
      can: [clients, suppliers, communication]
      away: []
    - name: Emeka
      says: ['did removals as a student, can pack a van in my sleep', on paternity leave until the 12th inclusive]
      can: [packing, moving, lifting]
      away:
        - {from: '2027-11-01', to: '2027-11-12'}
    - name: Liv
      says: ['my husband''s an electrician, I am very much not. happy to do whatever''s left']
      can: []
      away: []
  already_done: [lease, contract]

- id: tg05
  goal: Get more people into our rowing club
  decision: Put on an open day with taster sessions and a barbecue on 24 April
  start: '2027-03-22'
  members:
    - name: Fergus
      says:
        - "been yelling at novices from a launch since 1998, got the coaching badge to prove it"
        - "at the in-laws Good Friday through Easter Monday, pray for me"
      can: [coaching, teaching, instruction]
      away:
        - {from: '2027-03-26', to: '2027-03-29'}
    - name: Priti
      says:
        - "A&E nurse so if anyone keels over that's me. insurance is sorted btw, certificate came this morning"
        - "can't do this Wednesday, and then I'm on nights the whole of next week mon-sun so count me out"
      can: [first aid, medical, safety]
      away:
        - {from: '2027-03-24', to: '2027-03-24'}
        - {from: '2027-03-29', to: '2027-04-04'}
    - name: Col
      says: ["last time I went near a bbq the fire brigade came lol. give me a knackered boat and a spanner tho and she'll be good as new"]
      can: [repairs, maintenance, equipment]
      away: []
    - name: Yasmin
      says:
        - "I flog trainers on insta and tiktok for a living, can flog rowing"
        - "flying out tomorrow, back on it Thursday 1 April"
      can: [social media, marketing, publicity, advertising]
      away:
        - {from: '2027-03-23', to: '2027-03-31'}
    - name: Des
      says: ["ex army cook. 200 burgers is a quiet lunch", "was in Tenerife all last week so only just catching up"]
      can: [cooking, food, barbecue, catering]
      away: []
  already_done: [insurance]

- id: tg06
  goal: Unser Sportverein soll sein 50-jähriges Bestehen feiern
  decision: Ein Sommerfest mit Bühne, Kuchenbuffet und Festschrift am 10. Juli
  start: '2027-06-01'
  members:
    - name: Jörg
      says: ["Strom und Ton mach ich, bin seit 30 Jahren Strippenzieher aufm Bau", "KW 23 und 24 bin ich allerdings auf Montage"]
      can: [electrical, power, sound, lighting, Strom, Ton, Technik]
      away:
        - {from: '2027-06-07', to: '2027-06-20'}
    - name: Hülya
      says:
        - "steh eh jeden Morgen um vier in der Backstube, drei Bleche mehr merkt keiner"
        - "übermorgen geht bei mir gar nix, und vom 21.6. bis 25.6. sind wir an der Ostsee"
      can: [baking, cakes, food, backen, Kuchen, Kuchenbuffet]
      away:
        - {from: '2027-06-03', to: '2027-06-03'}
        - {from: '2027-06-21', to: '2027-06-25'}
    - name: Brigitte
      says:
        - "Die Genehmigung vom Ordnungsamt liegt schon vor."
        - "Ich war Deutschlehrerin, Texte also gern zu mir. Mit der Kasse verschont mich bitte, das kann der Timo."
      can: [writing, editing, proofreading, Texte, schreiben, Festschrift]
      away: []
    - name: Timo
      says: ["jaja, einmal Sparkasse, immer Kassenwart", "lieg grad noch in der Reha, ab nächstem Montag wieder am Start"]
      can: [budget, money, accounts, Kasse, Finanzen]
      away:
        - {from: '2027-06-01', to: '2027-06-06'}
  already_done: [Genehmigung, permit]

- id: tg07
  goal: Get version 2 of our open-source calendar library out of the door
  decision: Ship 2.0 with the new parser, a migration guide, automated releases and a Japanese translation
  start: '2027-01-13'
  members:
    - name: kestrel
      says:
        - "I wrote the old parser (sorry) so the rust bits are my penance. pls never let me near prose"
        - "afk rest of this week"
      can: [programming, Rust, code, implement, bugs]
      away:
        - {from: '2027-01-13', to: '2027-01-17'}
    - name: Mio
      says:
        - "not a dev! tech writer at $dayjob, and Japanese is my first language"
        - "changelog's already merged fwiw"
      can: [documentation, writing, guide, translation, translate, Japanese]
      away: []
    - name: Tobiasz
      says:
        - "professional yaml wrangler. if it's a pipeline and it's red, ping me"
        - "skiing w4, also gone Feb 4-5 for a wedding"
      can: [CI, pipeline, automation, packaging, deployment]
      away:
        - {from: '2027-01-25', to: '2027-01-31'}
        - {from: '2027-02-04', to: '2027-02-05'}
    - name: Ade
      says:
        - "people pay me to break their software and file smug tickets about it"
        - "that trip I had on the 18th-22nd got cancelled so I'm around after all"
      can: [testing, QA]
      away: []
  already_done: [changelog]

- id: tg08
  goal: Work out where Mom should live now that the stairs are too much
  decision: Move her into the room over at Renee's and get her house ready to sell by January
  start: '2027-11-15'
  members:
    - name: Renee
      says:
        - "I read contracts all day at the title company so dump the legal stuff on me"
        - "we're at Jim's folks from the day before Thanksgiving through that Sunday"
      can: [legal, contracts, paperwork]
      away:
        - {from: '2027-11-24', to: '2027-11-28'}
    - name: Marcus
      says:
        - "drywall, paint, grab bars, leaky whatever, that's literally what it says on the side of my truck"
        - "deer camp starts Thursday, four days, no signal"
      can: [repairs, painting, grab bars, installation]
      away:
        - {from: '2027-11-18', to: '2027-11-21'}
    - name: Tasha
      says:
        - "y'all keep saying I'm a realtor. I DATED a realtor. I'm a pharmacist, I'll take her meds and doctors"
        - "appraisal got done Friday, I'll forward it"
      can: [medication, prescriptions, doctors, medical, pharmacy]
      away: []
    - name: Eli
      says: ["no skills, no car, but I can haul boxes all day", "finals eat me alive the first ten days of December, don't even text"]
      can: [lifting, carrying, packing, boxes]
      away:
        - {from: '2027-12-01', to: '2027-12-10'}
  already_done: [appraisal, appraiser, valuation]

- id: tg09
  goal: Faire revivre la place du village
  decision: Organiser une séance de cinéma en plein air avec buvette le 5 juin
  start: '2027-05-03'
  members:
    - name: Maëlle
      says:
        - "dix ans de régie dans un théâtre, le projo et la sono c'est mon dada"
        - "je fais le pont de l'Ascension, de jeudi à dimanche y a personne"
      can: [projector, sound, equipment, technical, projecteur, sono, matériel]
      away:
        - {from: '2027-05-06', to: '2027-05-09'}
    - name: Karim
      says:
        - "j'ai tenu un bistrot, la tireuse me connaît. par contre la paperasse, plutôt crever"
        - "absent quinze jours à partir du 10, de retour le lundi 24"
      can: [drinks, bar, refreshments, buvette, boissons]
      away:
        - {from: '2027-05-10', to: '2027-05-23'}
    - name: Odile
      says:
        - "Ancienne secrétaire de mairie : les formulaires et les autorisations, j'en fais mon affaire."
        - "Les affiches sont déjà imprimées, c'est mon petit-fils qui les a dessinées, il est graphiste."
      can: [permits, paperwork, administration, licence, autorisation, formulaires]
      away: []
  already_done: [imprimer affiches, concevoir affiches, print posters, design posters]

- id: tg10
  goal: Stop losing track of customers at our wholesale nursery
  decision: Replace the spreadsheets with a CRM and train all the staff on it
  start: '2027-08-19'
  members:
    - name: Shaz
      says:
        - "pivot tables are my love language, chuck me the manky data and I'll scrub it"
        - "chockers tomorrow so that's a write-off, then on leave 6/9 to 10/9 (september, before Brad asks)"
      can: [data, spreadsheets, cleaning, import]
      away:
        - {from: '2027-08-20', to: '2027-08-20'}
        - {from: '2027-09-06', to: '2027-09-10'}
    - name: Brad
      says:
        - "owning a gaming PC does not make me IT, guys. I'm sales. I'll ring round the customers"
        - "subscription's paid for already, went on the company card"
      can: [sales, calling, contact customers, communication]
      away: []
    - name: Nguyen
      says: ["ex sysadmin, came here to get away from logins and integrations but fine, FINE", "jury duty Monday to Wednesday next week"]
      can: [IT, configuration, configure, integration, user accounts, permissions]
      away:
        - {from: '2027-08-23', to: '2027-08-25'}
    - name: Moira
      says: ["I taught evening classes for years and can get anyone through a lesson without tears.", "Off from today till the end of the month with my knee."]
      can: [training, teaching]
      away:
        - {from: '2027-08-19', to: '2027-08-31'}
    - name: Kit
      says: ["only started monday, no idea what I'm good for yet", "Shaz is the one who's away in sept, not me"]
      can: []
      away: []
  already_done: [subscription, purchase]

- id: tg11
  goal: Fazer alguma coisa pelos 80 anos da vó Lurdes
  decision: Um almoço surpresa no sítio dia 30 de outubro, com música ao vivo e um vídeo de homenagem
  start: '2027-10-04'
  members:
    - name: Bia
      says:
        - "vivo de editar vídeo pra youtuber, deixa comigo kkk"
        - "vou emendar o feriado do dia 12: sumo no sábado 9 e só volto à ativa na quarta 13"
      can: [video, editing, vídeo, edição]
      away:
        - {from: '2027-10-09', to: '2027-10-12'}
    - name: Tio Nando
      says: ["churrasco e feijoada é comigo mesmo, ninguém encosta na grelha", "tô embarcado, só dá pra contar comigo a partir do dia 18"]
      can: [cooking, food, menu, comida, cardápio, churrasco]
      away:
        - {from: '2027-10-04', to: '2027-10-17'}
    - name: Caio
      says: ["toco cavaquinho em roda de samba todo domingo. na cozinha eu queimo até miojo"]
      can: [music, musicians, música, músicos, repertório]
      away: []
    - name: Regina
      says:
        - "convites já foram todos, viu. quem manja de bolo é minha vizinha, eu sou da floricultura, enfeito o que quiserem"
        - "não posso nesta quinta nem na sexta da semana que vem"
      can: [flowers, decoration, flores, decoração]
      away:
        - {from: '2027-10-07', to: '2027-10-07'}
        - {from: '2027-10-15', to: '2027-10-15'}
  already_done: [convites, invitations]

- id: tg12
  goal: Keep our community choir solvent next year
  decision: Give a ticketed winter concert on 22 January and sell a recording of it
  start: '2027-12-13'
  members:
    - name: Gwen
      says:
        - "I wave the stick, so what we sing and drilling you lot in it falls to me I suppose"
        - "Incommunicado from Christmas Eve up to and including New Year's Day."
      can: [conducting, rehearsals, repertoire, songs]
      away:
        - {from: '2027-12-24', to: '2028-01-01'}
    - name: Idris
      says:
        - "my spare room has more mics than furniture, have mixed a couple of albums for mates"
        - "away for a week starting the day after tomorrow"
      can: [recording, sound, audio, mixing]
      away:
        - {from: '2027-12-15', to: '2027-12-21'}
    - name: Noreen
      says:
        - "Thirty years at the tax office, not a penny gets past me. No ladders and no Facebook thank you."
        - "The church is ours for the night, vicar confirmed. My sister is off on a cruise 3rd-14th Jan, lucky thing, I shall be here as ever."
      can: [budget, money, accounts, pricing]
      away: []
    - name: Jas
      says:
        - "can't read music, can kern. posters, album art, anything that needs to look pretty"
        - "deadline hell til thurs, free again friday. oh and gone the first full week of jan, mon-fri"
      can: [design, posters, artwork, flyers]
      away:
        - {from: '2027-12-13', to: '2027-12-16'}
        - {from: '2028-01-03', to: '2028-01-07'}
  already_done: [book church, book venue, find venue]

- id: tg13
  goal: Cut down on what our neighbourhood throws away
  decision: Start a monthly repair cafe in the library, the first one on 13 March
  start: '2027-02-05'
  members:
    - name: Sigrid
      says:
        - "I have not bought clothes since 2015, the Singer and I can mend anything with a seam"
        - "At the cabin in week 8, as every year."
      can: [sewing, mending, textiles, clothes]
      away:
        - {from: '2027-02-22', to: '2027-02-28'}
    - name: Tariq
      says:
        - "sparky by trade. toasters, lamps, safety testing, yes. bikes, no, that's my brother and he lives in Leeds"
        - "out monday + tuesday, and again from the 15th for three days"
      can: [electrical, appliances, electronics, safety testing]
      away:
        - {from: '2027-02-08', to: '2027-02-09'}
        - {from: '2027-02-15', to: '2027-02-17'}
    - name: Lou
      says:
        - "getting money out of councils is 90% of my job at the charity, never met a grant form I couldn't charm"
        - "logo's done, my kid knocked it up. I'm about until Valentine's Day, leave the morning after and I'm back at my desk 1 March"
      can: [grants, funding, fundraising, sponsors]
      away:
        - {from: '2027-02-15', to: '2027-02-28'}
  already_done: [logo]
