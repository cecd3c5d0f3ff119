# Multi-PIE in data.source: profiles against one frontal picture.
include: real
data: {name: multipie, photos: auto}
split: {official: setting2}
