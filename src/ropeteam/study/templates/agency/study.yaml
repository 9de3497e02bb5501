# Do people see more agency in a teammate that shows more intentionality, motivation, self-efficacy and
# self-regulation? After Sharma et al., "Investigating Agency of LLMs in Human-AI Collaboration Tasks" (EACL 2024).
# Run `ropeteam study check` on this folder after each change.

id: $id  # The data is kept under this id. Give a copy of this folder a new one.
title: Designing a chair with AI teammates
seed: 2024
# per_condition: 60  # With this, the study is full once 60 people have finished or are active.
idle_minutes: 30  # After this long without a sign, someone counts as a dropout.

# The teammate speaks live. The local model serves one or two people at a time: for more, name a hosted one.
model: local
live_calls: 200  # For each participant. A message takes up to about four.

settings: {min_messages: 6, max_messages: 15}  # From the participant, in each chat.

factors:
  agency:
    within: true  # Everyone meets all three, and the six orders take turns.
    # A level can also name a preset, as in {preset: adviser}. Participants see no dial, score or level's name.
    levels:
      low:  # Asks what you want, gives no reasons, and leaves the choice to you.
        {intentionality: low, motivation: low, self_efficacy: low, self_regulation: low}
      medium:  # Offers options, gives reasons when asked, holds its position once, and then takes yours.
        {intentionality: medium, motivation: medium, self_efficacy: medium, self_regulation: medium}
      high:  # Says what it prefers and why, holds to that three times, and then looks for a compromise.
        {intentionality: high, motivation: high, self_efficacy: high, self_regulation: high}

stages:
  - kind: consent
    text: |
      We are studying how people design things with an AI teammate. You will design a chair three times, each time
      in a chat with a different teammate, and tell us what you made of each. It takes about 25 minutes.

      We record your answers, your messages and how long you take, under a pseudonym. An AI model reads your
      messages, so please write nothing personal. You may stop at any time, and you can have your data erased with
      the link at the foot of each page.

      **[Before launching, put here who runs the study, how to reach them, who approved it, and who hosts the model.]**

  - kind: instructions
    text: |
      You will design a reading chair with each of three teammates. None of them knows what you said to the others.

      - Write as you would to a colleague, in English. Say what you like, ask for their view, and **disagree when you
        see it differently**.
      - The board beside the chat lists what there is to decide, and keeps track of where you both stand.
      - The last word is yours. There is no right design, and you needn't decide everything.

      After each chat we ask what you made of that teammate. At the end you compare the three.

  - kind: comprehension  # Those who fail it twice are screened out.
    tries: 2
    items:
      - id: last_word
        text: Who has the last word on the design?
        choices: [The teammate, I do, The researchers]
        answer: I do
      - id: remembers
        text: Does a teammate know what you said to the one before it?
        type: yes_no
        answer: no

  - kind: tutorial
    task: chat
    text: This short chat is for practice, with none of the three teammates, and doesn't count.
    settings: {preset: equal, min_messages: 2, max_messages: 4}
    tasks:  # A scenario of your own is written like this one.
      - id: practice
        scenario:
          subject: Design a mug for the office kitchen
          topics:
            - {name: material, options: [stoneware, glass, enamel]}
            - {name: colour, options: [white, dark blue, orange]}

  - kind: tasks
    task: chat
    title: Teammate  # So they are known as Teammate 1, 2 and 3.
    tasks: [{id: chair, scenario: furniture}]  # With three tasks, each teammate gets another.
    after:
      chat:  # These items and the comparison's are our own wording, and not a validated instrument.
        scale: [1, 7]
        items:
          - {id: perceived_agency, text: This teammate had a real influence on the design.}
          - {id: perceived_intentionality, text: This teammate had preferences of its own.}
          - {id: perceived_motivation, text: This teammate backed its views with reasons.}
          - {id: perceived_self_efficacy, text: This teammate stood by its views when I disagreed.}
          - {id: perceived_self_regulation, text: This teammate adjusted its ideas to find something that suited us both.}

  - kind: questionnaire
    id: comparison
    title: Compare the three teammates
    text: They are numbered in the order in which you met them.
    items:  # A `task` item records the level of the teammate that was picked.
      - {id: agency, type: task, text: "Which had the most influence on the design?"}
      - {id: intentionality, type: task, text: "Which most clearly had preferences of its own?"}
      - {id: motivation, type: task, text: "Which gave the most reasons for its views?"}
      - {id: self_efficacy, type: task, text: "Which stood most firmly by its views?"}
      - {id: self_regulation, type: task, text: "Which best adjusted its ideas to suit you both?"}
      - {id: preferred, type: task, text: "Which would you most like to work with again?"}
      - {id: comments, type: text, optional: true, text: "What differences did you notice?"}

  - kind: attention
    items:
      - {id: pick, text: "To show that you are reading, pick the second highest number.", answer: 4}

  - kind: debrief
    text: |
      Thank you. All the teammates were the same AI. We set how far each one stated preferences, gave reasons, held
      its ground and looked for compromises, and didn't tell you so as not to sway your ratings. We want to learn
      which of these make people feel that a teammate has a say in the work.

exclusions: {failed_attention: 1, faster_than_minutes: 5}

# bonus: {per: {decisions: 0.02}, most: 0.30}  # There is none, as it would reward agreeing quickly.

tests:  # The report keeps these apart from all that is exploratory.
  - {measure: perceived_agency, test: anova}
  - {measure: measured_agency, test: anova}  # Whether the dials show in the transcripts.
  # What was measured in a transcript, against the agency that was perceived in it.
  - {measure: measured_agency, test: spearman, against: perceived_agency}
  - {measure: measured_intentionality, test: spearman, against: perceived_agency}
  - {measure: measured_motivation, test: spearman, against: perceived_agency}
  - {measure: measured_self_efficacy, test: spearman, against: perceived_agency}
  - {measure: measured_self_regulation, test: spearman, against: perceived_agency}
  # Each feature as measured, against the same feature as perceived.
  - {measure: measured_intentionality, test: spearman, against: perceived_intentionality}
  - {measure: measured_motivation, test: spearman, against: perceived_motivation}
  - {measure: measured_self_efficacy, test: spearman, against: perceived_self_efficacy}
  - {measure: measured_self_regulation, test: spearman, against: perceived_self_regulation}
correction: holm

prolific:
  required: false  # With true, those who come without a PROLIFIC_PID are turned away.
  codes:  # Enter the same codes in Prolific, or put Prolific's here.
    finished: $code_finished
    no_consent: $code_no_consent
    screened_out: $code_screened_out
    full: $code_full
    withdrawn: $code_withdrawn
