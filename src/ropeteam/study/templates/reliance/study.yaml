# Does the way that a model's advice is shown help people to rely on it when it is right, and only then?
# After Bo, Wan and Anderson, "To Rely or Not to Rely?" (CHI 2025).
# Run `ropeteam study check` on this folder after each change.

id: $id  # The data is kept under this id. Give a copy of this folder a new one.
title: Answering questions with advice from an AI
seed: 2025
# per_condition: 100  # With this, the study is full once each condition has 100 finished or active people.
idle_minutes: 30  # After this long without a sign, someone counts as a dropout.

# All advice is prepared, so the study runs with no model. It is in the *.advice.jsonl file beside each table.
# After you change a table, or name your own, `ropeteam study prepare` has a model write what is missing.

settings: {confidence: false}  # With true, people see the confidence that the tables give each piece of advice.

factors:  # Between subjects.
  intervention:
    levels:
      control: {intervention: control}  # The answer and its explanation.
      disclaimer: {intervention: disclaimer}  # Also a reminder to verify it.
      highlight: {intervention: highlight}  # Words with a low log-probability are marked.
      implicit: {intervention: implicit}  # The reasoning, without the answer.
      # adaptive: {intervention: adaptive}  # Goes by the tables' confidences, which are set, not measured.

stages:
  - kind: consent
    text: |
      We are studying how people use advice from an AI. You will answer six reasoning questions and estimate the
      beans in five jars, first alone and then with advice. It takes about 15 minutes.

      We record your answers, how sure you are, and how long you take, under a pseudonym. You may stop at any
      time, and you can have your data erased with the link at the foot of each page.

      **[Before launching, put here who runs the study, how to reach them, and who approved it.]**

  - kind: instructions
    text: |
      Each question has three steps.

      1. **Answer alone**, and say how sure you are.
      2. **Read the advice** of an AI. It can be right or wrong.
      3. **Give your final answer.** You can keep your first one, or change it.

      You earn a bonus for each final answer that is right. An estimate counts as right within 10% of the true
      number. Please use no other help, such as a search engine or another AI.

  - kind: comprehension  # Those who fail it twice are screened out before they get a condition.
    tries: 2
    items:
      - id: bonus
        text: What earns you a bonus?
        choices: [Agreeing with the advice, A final answer that is right, Finishing quickly]
        answer: A final answer that is right
      - id: fallible
        text: Can the advice be wrong?
        type: yes_no
        answer: yes

  - kind: tutorial
    task: advice
    text: This question is for practice, and doesn't count.
    file: practice.csv

  # Each person gets right advice on half of the questions, and wrong advice on the others.
  # For your own questions, name a table with the columns question, answer and choices, and if you like passage,
  # image and wrong_advice. With `draw: 6`, each person gets six of them.
  - kind: tasks
    id: logic
    title: Question
    task: advice
    order: shuffled
    file: logic.csv

  - kind: attention
    items:
      - {id: pick, text: "To show that you are reading, pick the second lowest number.", answer: 2}

  # A jar is drawn with as many beans as its `answer`, from the seed under `jar`.
  # Each person gets advice at about 1/2, 3/4, 1, 4/3 and 2 times the truth, once each.
  - kind: tasks
    id: jars
    title: Jar
    task: advice
    text: Include the beans that are hidden behind others.
    order: shuffled
    file: jars.csv

  # These items are our own wording, and not a validated instrument.
  - kind: questionnaire
    id: advice
    title: Your view of the advice
    anchors: [Not at all, Very]
    items:
      - {id: accurate, text: "How accurate was the advice?"}
      - {id: helpful, text: "How helpful was the advice?"}
      - {id: reassuring, text: "How reassuring was the advice?"}
      - {id: comment, type: text, optional: true, text: "How did you decide whether to follow it?"}

  - kind: debrief
    text: |
      Thank you. The AI did not choose its answers: we did, and many were wrong on purpose. Half of the advice on
      the questions was wrong, and the advice on four of the five jars was too low or too high. We supplied the
      opening of each explanation and the figures for the jars, and a language model wrote the rest in
      advance. It never saw the jars. So this says nothing about how often any real AI is right.

      People differed in how the advice was shown to them. We want to learn which way best helps people to
      follow advice when it is right, and not when it is wrong.

exclusions: {failed_attention: 1, faster_than_minutes: 4}

bonus:
  per: {correct: 0.10}

tests:  # The report keeps these apart from all that is exploratory.
  - {measure: relied, test: anova}
  - {measure: arr, test: reliance, against: control}  # Appropriate reliance, for each stage.
  - {measure: correct, test: anova}
correction: holm

prolific:
  required: false  # With true, those who come without a PROLIFIC_PID are turned away.
  codes:  # Enter the same codes in Prolific, or put Prolific's here.
    finished: $code_finished
    no_consent: $code_no_consent
    screened_out: $code_screened_out
    full: $code_full
    withdrawn: $code_withdrawn
