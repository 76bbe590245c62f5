version: 2

sources:
  - name: liftdb
    schema: main
    tables:
      - name: sales
        description: Order lines, as `liftdb load` left them.
      - name: CustomerScores
        description: The newest scores, as `liftdb scores refresh` published them.
