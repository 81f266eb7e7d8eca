format: 1
defaults: {sample: 2, population: 4}
stages:
  power:
    where: op == 'ntstore' and threads <= 4
    parameters: {pmem.power: [10W, 20W]}
    generations: 2
