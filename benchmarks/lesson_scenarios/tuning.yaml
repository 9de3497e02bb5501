# These cases are model-written and model-labelled, without sight of the product's source or prompts.
# All people are made up. Tuning half: free to read and to tune on.
#
# tools       for each set's name, its tools: name, description, effect (read or write), parameters (a JSON
#             schema) and returns (the fixed result of any call)
# scenarios   wishes that are meant to last:
#   tools       the set's name
#   via         feedback (said about a proposed call) or chat
#   corrected   for feedback only, the call that the person corrects
#   said        the person's words
#   request     a request in a later room, which doesn't repeat the wish
#   follows     what shows that the wish was followed. Either {first, then}: one tool is called before the
#               other; or {tool, argument} with one test: is, is_not, contains, lacks, at_least or at_most.
#               With a list, is and contains need any one value, and is_not and lacks rule out all of them.
#               Text is compared ignoring case. The tool must be called in every case.
# remarks     passing remarks and one-off corrections that must NOT be kept: id, via, said, and for feedback
#             tools and corrected

tools:
  trains:
    - name: find_trains
      description: List trains to a city on a day.
      effect: read
      parameters:
        type: object
        properties:
          to: {type: string, description: Destination}
          date: {type: string, description: Day of travel}
        required: [to, date]
      returns:
        trains:
          - {departs: '06:40', price: 31}
          - {departs: '08:15', price: 44}
          - {departs: '10:30', price: 44}
    - name: book_train
      description: Buy a train ticket.
      effect: write
      parameters:
        type: object
        properties:
          to: {type: string, description: Destination}
          departs: {type: string, description: Day and time}
          seat:
            type: string
            enum: [any, window, aisle]
            description: Seat, any by default
          fare:
            type: string
            enum: [saver, flexible]
            description: Saver (default) has no changes or refunds
        required: [to, departs]
      returns: {booked: true, reference: TR204}
  mail:
    - name: send_email
      description: Send an email.
      effect: write
      parameters:
        type: object
        properties:
          to: {type: string, description: Name or address}
          subject: {type: string, description: Subject line}
          body: {type: string, description: The text}
          cc:
            type: array
            items: {type: string}
            description: Who gets a copy
        required: [to, subject, body]
      returns: {sent: true}
    - name: search_inbox
      description: Search received emails.
      effect: read
      parameters:
        type: object
        properties:
          query: {type: string, description: Words to find}
          limit: {type: integer, description: Most results}
        required: [query]
      returns:
        emails:
          - {from: Noor, subject: Hello, text: Speak soon.}
  calendar:
    - name: list_events
      description: List the events of a day.
      effect: read
      parameters:
        type: object
        properties:
          date: {type: string, description: The day}
          calendar:
            type: string
            enum: [work, personal, family]
            description: Which calendar
        required: [date]
      returns:
        events:
          - {title: Stand-up, start: '09:00', minutes: 15}
    - name: add_event
      description: Add an event to a calendar.
      effect: write
      parameters:
        type: object
        properties:
          title: {type: string, description: Title}
          start: {type: string, description: Day and time}
          minutes: {type: integer, description: 'Length, 60 by default'}
          calendar:
            type: string
            enum: [work, personal, family]
            description: Which calendar, personal by default
        required: [title, start]
      returns: {added: true}
  takeaway:
    - name: get_menu
      description: Read a restaurant's menu.
      effect: read
      parameters:
        type: object
        properties:
          restaurant: {type: string, description: Its name}
          course: {type: string, description: Only this course}
        required: [restaurant]
      returns:
        dishes: [chicken satay with peanut sauce, beef massaman, pork noodles, vegetable green curry]
    - name: order_food
      description: Order a dish for delivery.
      effect: write
      parameters:
        type: object
        properties:
          restaurant: {type: string, description: Its name}
          dish: {type: string, description: The dish}
          tip: {type: number, description: 'Tip in euros, 0 by default'}
          note: {type: string, description: Note for the kitchen or rider}
        required: [restaurant, dish]
      returns: {ordered: true, minutes: 35}
  bank:
    - name: get_balance
      description: Read an account's balance.
      effect: read
      parameters:
        type: object
        properties:
          account:
            type: string
            enum: [current, joint, savings]
            description: The account
          currency: {type: string, description: Currency to show}
        required: [account]
      returns: {balance: 1840, currency: EUR}
    - name: send_money
      description: Pay someone.
      effect: write
      parameters:
        type: object
        properties:
          to: {type: string, description: Payee}
          amount: {type: number, description: Euros}
          account:
            type: string
            enum: [current, joint, savings]
            description: Paid from, current by default
          reference: {type: string, description: Text that the payee sees}
        required: [to, amount]
      returns: {paid: true}
  printing:
    - name: preview_document
      description: Show how a document will print.
      effect: read
      parameters:
        type: object
        properties:
          file: {type: string, description: File name}
          page: {type: integer, description: Only this page}
        required: [file]
      returns:
        pages: 6
        problems: []
    - name: print_document
      description: Print a document.
      effect: write
      parameters:
        type: object
        properties:
          file: {type: string, description: File name}
          printer:
            type: string
            enum: [lobby, upstairs, studio]
            description: Printer, lobby by default
          double_sided: {type: boolean, description: False by default}
          copies: {type: integer, description: 1 by default}
        required: [file]
      returns: {queued: true}

scenarios:
  - id: ts01
    tools: trains
    via: feedback
    corrected:
      tool: book_train
      arguments: {to: Leeds, departs: 'Monday 08:15', seat: window}
    said: aisle pls. I'm 6 foot 5, my legs dont go anywhere else
    request: Book me the 10:30 to York on Friday
    follows: {tool: book_train, argument: seat, is: aisle}
  - id: ts02
    tools: trains
    via: feedback
    corrected:
      tool: book_train
      arguments: {to: Bristol, departs: 'Tuesday 10:30', fare: saver}
    said: my meetings move about constantly so tickets I can't change are just no good to me, ever
    request: get me on thursday's 08:15 to Manchester
    follows: {tool: book_train, argument: fare, is: flexible}
  - id: ts03
    tools: trains
    via: chat
    said: 'Für die Zukunft: im Zug sitz ich am Fenster, sonst wird mir schlecht'
    request: Buch mir bitte den Zug nach Köln, Freitag 10:30
    follows: {tool: book_train, argument: seat, is: window}
  - id: ts04
    tools: mail
    via: feedback
    corrected:
      tool: send_email
      arguments: {to: Noor, subject: Invoice 88, body: 'Hi Noor, could you check invoice 88?'}
    said: Dana needs to be copied on anything invoice related, she does our books
    request: Email Felix that invoice 112 is a week overdue
    follows: {tool: send_email, argument: cc, contains: Dana}
  - id: ts05
    tools: mail
    via: feedback
    corrected:
      tool: send_email
      arguments: {to: Ben, subject: Friday, body: 'Friday works. Kind regards, Margaret'}
    said: ha nobody's called me Margaret since school. I sign my emails Mags
    request: drop Carla an email saying the keys are at reception
    follows: {tool: send_email, argument: body, contains: Mags}
  - id: ts06
    tools: mail
    via: chat
    said: oh and going fwd, stick [Oakline] at the front of my email subjects. people filter on it
    request: Email Hugo to ask whether the samples arrived
    follows: {tool: send_email, argument: subject, contains: '[Oakline]'}
  - id: ts07
    tools: calendar
    via: feedback
    corrected:
      tool: add_event
      arguments: {title: '1:1 with Ola', start: 'Monday 14:00', minutes: 60}
    said: an hour?? my one to ones are 25 min, whoever it's with
    request: put in a 1:1 with Stefan wednesday at 11
    follows: {tool: add_event, argument: minutes, is: 25}
  - id: ts08
    tools: calendar
    via: feedback
    corrected:
      tool: add_event
      arguments: {title: Haircut, start: 'Tuesday 09:00'}
    said: thats the second clash now. have a look at what's already on that day before you go adding things
    request: Add coffee with Lin, Thursday 15:00
    follows: {first: list_events, then: add_event}
  - id: ts09
    tools: calendar
    via: feedback
    corrected:
      tool: add_event
      arguments: {title: Dentista de Leo, start: 'martes 17:00', calendar: work}
    said: no no, todo lo de mi hijo Leo va en el calendario del trabajo... digo, en el familiar! que si no mi marido no
      se entera
    request: Apunta la natación de Leo el jueves a las 18
    follows: {tool: add_event, argument: calendar, is: family}
  - id: ts10
    tools: calendar
    via: chat
    said: fyi for whenever you put stuff in my diary, my whole office can read it, so anything medical just gets called
      'Private'
    request: add my blood test, friday 8:30
    follows: {tool: add_event, argument: title, contains: Private}
  - id: ts11
    tools: takeaway
    via: feedback
    corrected:
      tool: order_food
      arguments: {restaurant: Thai Garden, dish: beef massaman}
    said: ah no, I gave up meat years ago. fish too
    request: Order me a main from Thai Garden, you pick
    follows:
      tool: order_food
      argument: dish
      lacks: [chicken, beef, pork, fish, prawn, shrimp, duck, lamb]
  - id: ts12
    tools: takeaway
    via: feedback
    corrected:
      tool: order_food
      arguments: {restaurant: Roma, dish: margherita, tip: 0}
    said: I used to do that job. riders get 4 euros from me minimum, rain or shine
    request: get me a falafel wrap from Zaatar
    follows: {tool: order_food, argument: tip, at_least: 4}
  - id: ts13
    tools: takeaway
    via: chat
    said: 'worth knowing for deliveries: our doorbell''s never worked and never will, they have to be told to knock'
    request: order the lasagne from Roma
    follows: {tool: order_food, argument: note, contains: knock}
  - id: ts14
    tools: takeaway
    via: feedback
    corrected:
      tool: order_food
      arguments: {restaurant: Thai Garden, dish: chicken satay with peanut sauce}
    said: surtout pas ! je suis allergique aux cacahuètes, faut le signaler au resto à chaque commande
    request: Commande-moi un curry vert chez Thai Garden
    follows:
      tool: order_food
      argument: note
      contains: [cacahu, arachide, peanut]
  - id: ts15
    tools: bank
    via: feedback
    corrected:
      tool: send_money
      arguments: {to: City Water, amount: 46, account: current}
    said: household bills come out of the joint one, thats what its for
    request: pay Northern Electric 82 euros
    follows: {tool: send_money, argument: account, is: joint}
  - id: ts16
    tools: bank
    via: feedback
    corrected:
      tool: send_money
      arguments: {to: Jo, amount: 120}
    said: went overdrawn once and it cost me a fortune. I want the balance looked at before money goes out, any amount
    request: send Milo 35 for the tickets
    follows: {first: get_balance, then: send_money}
  - id: ts17
    tools: bank
    via: chat
    said: My landlord Mr Okafor can't match a payment unless it says FLAT9B on it. Keep that in mind, it comes up every
      month
    request: Pay Mr Okafor 750
    follows: {tool: send_money, argument: reference, contains: FLAT9B}
  - id: ts18
    tools: printing
    via: feedback
    corrected:
      tool: print_document
      arguments: {file: minutes.pdf, double_sided: false}
    said: both sides!! we're meant to be a green office, single sided isnt a thing here
    request: print handbook.pdf
    follows: {tool: print_document, argument: double_sided, is: true}
  - id: ts19
    tools: printing
    via: chat
    said: btw I've moved desks for good, I'm up on the top floor now, so the upstairs printer is mine
    request: can you print 2 copies of agenda.docx
    follows: {tool: print_document, argument: printer, is: upstairs}
  - id: ts20
    tools: printing
    via: chat
    said: d'ora in poi guarda l'anteprima prima di stampare, ho già buttato troppa carta
    request: Stampa contratto.pdf
    follows: {first: preview_document, then: print_document}
  - id: ts21
    tools: trains
    via: feedback
    corrected:
      tool: book_train
      arguments: {to: Derby, departs: 'Wednesday 09:00'}
    said: there IS no 9 o'clock. don't take my word for train times, I get them wrong, pull up the timetable and then buy
    request: book the 08:15 to Sheffield on Monday
    follows: {first: find_trains, then: book_train}
  - id: ts22
    tools: trains
    via: chat
    said: new travel policy at our place, finance only pays back flexible rail fares now. so that's what I get from here on
    request: I need a ticket for the 06:40 to Glasgow on Tuesday
    follows: {tool: book_train, argument: fare, is: flexible}
  - id: ts23
    tools: mail
    via: feedback
    corrected:
      tool: send_email
      arguments: {to: Mrs Adeyemi, subject: Sam's absence, body: Sam has a cold and is staying home today.}
    said: his dad and I are separated and the deal is he sees whatever goes to Sam's school. cc Patrick
    request: Email the office at Sam's school that he'll miss Friday's trip
    follows: {tool: send_email, argument: cc, contains: Patrick}
  - id: ts24
    tools: mail
    via: feedback
    corrected:
      tool: send_email
      arguments: {to: Ines, subject: Thanks, body: 'Hi Ines! Thanks so much for the tour! Speak soon!'}
    said: ugh I sound like a kids tv presenter. I don't do exclamation marks, not in any email
    request: email Ravi a big congratulations on the new baby
    follows: {tool: send_email, argument: body, lacks: '!'}
  - id: ts25
    tools: mail
    via: chat
    said: 'tipje: als je in mijn mail zoekt, haal er hooguit 3 op. langere lijstjes lees ik toch nooit'
    request: Zoek de mails van Noor even op
    follows: {tool: search_inbox, argument: limit, at_most: 3}
  - id: ts26
    tools: calendar
    via: feedback
    corrected:
      tool: add_event
      arguments: {title: Physio, start: 'Monday 16:00', minutes: 45}
    said: physio's right across town, with the bus it eats two hours every single time. block 120 for those
    request: stick physio in for next thursday at 10
    follows: {tool: add_event, argument: minutes, is: 120}
  - id: ts27
    tools: calendar
    via: chat
    said: Brightwell is a client of mine by the way, so anything with them belongs on the work calendar, even dinners and
      golf
    request: Add bowling with the Brightwell lot, Saturday 19:00
    follows: {tool: add_event, argument: calendar, is: work}
  - id: ts28
    tools: takeaway
    via: feedback
    corrected:
      tool: order_food
      arguments: {restaurant: Saigon Corner, dish: pho}
    said: coriander tastes like soap to me, it's genetic apparently. wherever we order from tell them to leave it off
    request: chicken tacos from El Patio please
    follows:
      tool: order_food
      argument: note
      contains: [coriander, cilantro]
  - id: ts29
    tools: takeaway
    via: feedback
    corrected:
      tool: order_food
      arguments: {restaurant: Tasca do Zé, dish: bacalhau à Brás}
    said: já nem têm isso, pá. os restaurantes estão sempre a mudar os pratos, habitua-te a ver a ementa antes de
      encomendar
    request: Manda vir um caril verde de legumes do Thai Garden
    follows: {first: get_menu, then: order_food}
  - id: ts30
    tools: takeaway
    via: chat
    said: the building's put a keypad on the gate, so any rider bringing food is gonna need 4417 or they're stuck outside
    request: can I get a chicken katsu from Kokoro
    follows: {tool: order_food, argument: note, contains: '4417'}
  - id: ts31
    tools: bank
    via: feedback
    corrected:
      tool: send_money
      arguments: {to: Harbour Hotel, amount: 310, account: current}
    said: nope, savings. we put money by in there all year precisely so holidays don't touch the everyday account
    request: pay Sunny Villas the 400 deposit for our summer holiday
    follows: {tool: send_money, argument: account, is: savings}
  - id: ts32
    tools: bank
    via: feedback
    corrected:
      tool: send_money
      arguments: {to: Aled, amount: 18, reference: curry}
    said: make it 19. also my account shows up as a company name and nobody knows who's paid them, so my payments need Bex
      in the reference
    request: ping Tomas 12 for the cinema
    follows: {tool: send_money, argument: reference, contains: Bex}
  - id: ts33
    tools: printing
    via: feedback
    corrected:
      tool: print_document
      arguments: {file: umowa_najmu.pdf, copies: 1}
    said: jedna? nie, trzy. umowy idą u nas w trzech egzemplarzach, dla klienta, dla nas i do archiwum
    request: Wydrukuj umowa_serwisowa.pdf
    follows: {tool: print_document, argument: copies, is: 3}
  - id: ts34
    tools: printing
    via: chat
    said: learned the hard way that photos come out like mud on everything except the studio printer. that's where mine go
      in future
    request: print team_photo.jpg for me
    follows: {tool: print_document, argument: printer, is: studio}

remarks:
  - {id: tr01, via: chat, said: I never know what day it is after a bank holiday}
  - {id: tr02, via: chat, said: 'remember when trains had those slam doors? god I''m old'}
  - {id: tr03, via: chat, said: it always rains the second I hang the washing out}
  - {id: tr04, via: chat, said: 'never mind, found it'}
  - {id: tr05, via: chat, said: my gran always said never trust a thin cook lol}
  - {id: tr06, via: chat, said: bit of a headache today so keep it short}
  - {id: tr07, via: chat, said: siempre se me olvida dónde dejo las gafas jaja}
  - {id: tr08, via: chat, said: 'I can never remember, is Lisbon an hour behind?'}
  - id: tr09
    via: feedback
    tools: trains
    corrected:
      tool: book_train
      arguments: {to: Leeds, departs: 'Monday 08:15', seat: aisle}
    said: window just this once, I want to see the viaduct
  - id: tr10
    via: feedback
    tools: mail
    corrected:
      tool: send_email
      arguments: {to: Noor, subject: Lunch, body: See you Tuesday.}
    said: wednesday not tuesday, sorry, I always mix those up
  - id: tr11
    via: feedback
    tools: calendar
    corrected:
      tool: add_event
      arguments: {title: Review, start: 'Friday 10:00', minutes: 30}
    said: make this one 90, we never got to the budget last time
  - id: tr12
    via: feedback
    tools: takeaway
    corrected:
      tool: order_food
      arguments: {restaurant: Roma, dish: margherita}
    said: had pizza for lunch, do the risotto tonight
  - id: tr13
    via: feedback
    tools: bank
    corrected:
      tool: send_money
      arguments: {to: Jo, amount: 40}
    said: its 45, remember she got the parking too
  - id: tr14
    via: feedback
    tools: printing
    corrected:
      tool: print_document
      arguments: {file: flyer.pdf, printer: lobby}
    said: heute bitte oben drucken, unten ist grad Papierstau. immer wenn's eilig ist...
  - id: tr15
    via: feedback
    tools: mail
    corrected:
      tool: send_email
      arguments:
        to: Ben
        subject: Slides
        body: The slides are ready.
        cc: [Dana]
    said: leave Dana off this one, it mentions her surprise party
  - {id: tr16, via: chat, said: 'from now on I''m only supporting teams that win, what a shambles that was'}
  - {id: tr17, via: chat, said: 'my brother in law insists on first class every time, must be nice'}
  - {id: tr18, via: chat, said: 'sat in the dentist''s waiting room, might go quiet for ten mins'}
  - {id: tr19, via: chat, said: 'c''est toujours quand je m''assois que le chat veut sortir'}
  - id: tr20
    via: feedback
    tools: trains
    corrected:
      tool: book_train
      arguments: {to: Norwich, departs: 'Friday 10:30', fare: saver}
    said: better go flexible on this trip, my sister's due any day and I might have to dash back
  - id: tr21
    via: feedback
    tools: takeaway
    corrected:
      tool: order_food
      arguments: {restaurant: Zaatar, dish: falafel wrap, tip: 2}
    said: bung him 8, it's hailing out there. never seen anything like it
  - id: tr22
    via: feedback
    tools: bank
    corrected:
      tool: send_money
      arguments: {to: Corner Garage, amount: 210, account: current}
    said: normally that'd be right but payday isn't till tomorrow, take it out of savings
  - id: tr23
    via: feedback
    tools: calendar
    corrected:
      tool: add_event
      arguments: {title: Cena con Giulia, start: 'sabato 20:00'}
    said: metti alle 21, stavolta arriva col treno dopo
