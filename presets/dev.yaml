# For tuning: three rounds on a fixed half of the people.
data: {subset: dev}
split: {rounds: 3}
