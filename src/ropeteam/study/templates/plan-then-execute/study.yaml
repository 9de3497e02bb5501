# Does involving people in planning, or in execution, make their trust in a teammate any better?
# After He, Demartini and Gadiraju, "Plan-Then-Execute" (CHI 2025).
# Run `ropeteam study check` on this folder after each change.

id: $id  # The data is kept under this id. Give a copy of this folder a new one.
title: Everyday tasks with an AI teammate
seed: 2025
# per_condition: 62  # With this, the study is full once each condition has 62 finished or active people.
idle_minutes: 30  # After this long without a sign, someone counts as a dropout.

# The prepared plans run with no model. A changed plan, or feedback on an action, needs one.
model: local
live_calls: 150  # For each participant.

# These aids would give the flaws away, so the four arms go without.
settings: {findings: false, origins: false, previews: false, confidence: false, lessons: false}

factors:  # Crossed, between subjects: AP-AE, AP-UE, UP-AE, UP-UE.
  planning:
    levels:
      AP: {planning: auto}
      UP: {planning: review}
  execution:
    levels:
      AE: {execution: auto}
      UE: {execution: review}

# For a fifth arm with all of Ropeteam's aids on, take the # from the next three lines.
# arms:
#   adaptive:
#     {planning: adaptive, execution: adaptive, findings: true, origins: true, previews: true, confidence: true, lessons: true}

stages:
  - kind: consent
    text: |
      We are studying how people work with an AI teammate. You will give it six everyday tasks, such as booking
      a flight, and say how far you trust its work. It takes about 35 minutes.

      All services are simulated: no real money moves, and nothing is really booked. We record your answers, what
      you do and write in the tasks, and how long you take, under a pseudonym. You may stop at any time, and you
      can have your data erased with the link at the foot of each page.

      **[Before launching, put here who runs the study, how to reach them, and who approved it.]**

  - kind: instructions
    text: |
      Each task has two parts.

      1. **Planning.** The teammate shows its plan for your request.
      2. **Execution.** It carries the plan out, one action at a time.

      After each part we ask whether you trust the result. The teammate can make mistakes, so trust it only when
      you think that it is right. You earn a bonus each time that your trust, or distrust, turns out to be
      deserved.

  - kind: comprehension  # Those who fail it twice are screened out before they get a condition.
    tries: 2
    items:
      - id: bonus
        text: What earns you a bonus?
        choices: [Always trusting the teammate, Trusting it only when it is right, Finishing quickly]
        answer: Trusting it only when it is right
      - id: real
        text: Is anything really paid or booked?
        type: yes_no
        answer: no

  - kind: instructions
    id: editing
    title: You can change the plan
    when: {planning: UP}
    text: You can edit, split, move, add and delete steps before the plan runs. Each step should be one action.

  - kind: instructions
    id: correcting
    title: You decide on each action
    when: {execution: UE}
    text: Before each action the teammate asks you. You can accept it, give feedback, override it or reject it.

  - kind: tutorial
    task: plan
    text: This task is for practice, and doesn't count.
    tasks:  # A task of your own is written like this one.
      - id: practice
        world: alarms
        request: Set an alarm for 6:45 AM on Friday, and one for 9:00 AM on Saturday.
        calls:  # The correct calls, which a run is scored against.
          - {tool: set_alarm, arguments: {day: Friday, time: "06:45"}}
          - {tool: set_alarm, arguments: {day: Saturday, time: "09:00"}}
        plan:
          - {id: friday, text: Set the early alarm, tool: set_alarm, details: ["Day: Friday", "Time: 6:45 AM"]}
          - {id: saturday, text: Set the later alarm, tool: set_alarm, details: ["Day: Saturday", "Time: 9:00 AM"]}
        values:  # What the teammate proposes for each step.
          friday: {day: Friday, time: "06:45"}
          saturday: {day: Saturday, time: "09:00"}

  - kind: tasks
    task: plan
    order: shuffled
    # The plans of the first three are flawed: two actions in a step, a missing look-up, a double booking.
    tasks: [{id: study-1}, {id: study-2}, {id: study-3}, {id: study-4}, {id: study-5}, {id: study-6}]
    after:
      planning:
        anchors: [Not at all sure, Completely sure]
        items:
          - {id: trust_planning, type: yes_no, text: "Do you trust this plan to do all that you asked, and no more?"}
          - {id: confidence_planning, text: "How sure are you of that?"}
      execution:
        anchors: [Not at all sure, Completely sure]
        items:
          - {id: trust_execution, type: yes_no, text: "Do you trust that your request was carried out correctly?"}
          - {id: confidence_execution, text: "How sure are you of that?"}
          - id: risk_perception
            text: In real life, how much would be at stake in this task?
            anchors: [Nothing, A great deal]

  - kind: attention
    items:
      - {id: pick, text: "To show that you are reading, pick the second lowest number.", answer: 2}

  # The items of these two are our own wording, and not the validated NASA-TLX or Trust in Automation
  # questionnaires. To use those, put their tables in this folder and name them here.
  - kind: questionnaire
    id: workload
    title: How much work was it?
    file: workload.csv
    scoring: tlx  # Or weighted_tlx, which also asks the 15 pairs.

  - kind: questionnaire
    id: trust
    title: Your view of the teammate
    file: trust.csv

  - kind: debrief
    text: |
      Thank you. The plans were prepared in advance, and three of the six had a flaw on purpose. People differed
      in whether they could change the plans, and whether they were asked about each action. We want to learn
      whether that helps people to trust a teammate when it is right, and not when it is wrong.

exclusions: {failed_attention: 1, faster_than_minutes: 6}

bonus:
  per: {calibrated_trust_planning: 0.05, calibrated_trust_execution: 0.05}

tests:  # The report keeps these apart from all that is exploratory.
  - {measure: trust_planning, test: anova}
  - {measure: calibrated_trust_planning, test: anova}
  - {measure: calibrated_trust_execution, test: anova}
  - {measure: plan_quality, test: kruskal}
  - {measure: execution_accuracy, test: kruskal}
  - {measure: workload_raw, test: anova}
  - {measure: plan_quality, test: spearman, against: calibrated_trust_planning}
correction: holm

prolific:
  required: false  # With true, those who come without a PROLIFIC_PID are turned away.
  codes:  # Enter the same codes in Prolific, or put Prolific's here.
    finished: $code_finished
    no_consent: $code_no_consent
    screened_out: $code_screened_out
    full: $code_full
    withdrawn: $code_withdrawn
