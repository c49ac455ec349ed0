"""A seeded run of questions through kills and faults, judged only by what the stand-ins saw.

    python -m benchmarks.chaos            2,000 questions and 50 kills on each database, about 8 minutes
    python -m benchmarks.chaos --short    200 questions and 5 kills, about a minute

The seed fixes the questions, the kills and the dice. Timing still differs from run to run.
`ordeal` says what happens to the bot, and `verdict` defines each count.
"""
