# The same chapter's full tree and information gains: make watermelon
data: ../sample_data/watermelon_2.csv
target: 好瓜
algorithm: id3

# Here the book settles ties in the order of its table.
features: [色泽, 根蒂, 敲声, 纹理, 脐部, 触感]
classes: [是, 否]
