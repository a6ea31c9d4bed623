Rails.application.routes.draw do
  root "home#index"
  get "/accounts", to: "accounts#index"
  post "login" => "sessions#create"
  match "/both", to: "pages#both", via: [:put, :patch]
  get "about"
  mount Sidekiq::Web => "/jobs"
  namespace :admin do
    resources :users do
      member do
        post :lock
      end
      get :search, on: :collection
    end
  end
end

class Site < Sinatra::Base
  get "/hello/:name" do
    cache.get("/decoy")
  end
end

class Api < Grape::API
  resource :orders do
    get do
      Order.all
    end
    route_param :id do
      delete "lines" do
      end
    end
  end
end
