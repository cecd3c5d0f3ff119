# BUAA-VisNir in data.source: 50 people train, and the others have one gallery picture each.
data: {name: buaa}
split: {protocol: paired, train_people: 50, gallery_pictures: 1, verify: pictures}
