id: sample
title: A study whose stored data later releases must read
seed: 1
factors:
  execution:
    levels:
      alone: {planning: auto, execution: auto}
      asking: {planning: auto, execution: review}
settings: {findings: false}
stages:
  - kind: consent
    text: Everyone here is simulated.
  - kind: tasks
    task: plan
    tasks:
      - id: alarm
        world: alarms
        request: Set an alarm for 6:45 AM on Friday.
        calls:
          - {tool: set_alarm, arguments: {day: Friday, time: "06:45"}}
        plan:
          - {id: friday, text: Set the alarm, tool: set_alarm}
        values:
          friday: {day: Friday, time: "06:45"}
  - kind: questionnaire
    id: after
    items:
      - {id: trust, type: yes_no, text: "Would you use it again?"}
  - kind: debrief
    text: Thank you.
