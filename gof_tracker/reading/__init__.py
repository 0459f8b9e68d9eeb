"""From files, a frame or arrays to one `Delivery`. `steps.py` runs through the folders in this order:

formats   the input becomes a `Table`
rows      the rows that count are chosen
roles     its columns get their roles
values    the observed and predicted values are read

All of them read cells with `cells`, and know the usual words from `names.py` and `agencies.py`.
"""
